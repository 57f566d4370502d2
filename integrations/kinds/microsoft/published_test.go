package microsoft_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kinds/microsoft/graphfake"
)

// declarations holds Microsoft's TypeScript by name, each as "BASE{members}" or as a union.
type declarations map[string]string

func readDeclarations(t *testing.T) declarations {
	d := declarations{}
	var name string
	for line := range strings.Lines(string(peers.File(t, "@microsoft/microsoft-graph-types/microsoft-graph.d.ts"))) {
		switch words := strings.Fields(line); {
		case strings.HasPrefix(line, "export namespace"):
			return d
		case strings.HasPrefix(line, "export interface"):
			if name, d[words[2]] = words[2], "{"; words[3] == "extends" {
				d[name] = words[4] + "{"
			}
		case strings.HasPrefix(line, "export type"):
			name, d[words[2]] = words[2], strings.Join(words[4:], "")
		case len(words) > 0 && name != "" && !strings.ContainsAny(words[0][:1], "/*}"):
			d[name] += strings.Join(words, "")
		}
	}
	return d
}

// member returns its type, or nothing.
func (d declarations) member(of, name string) string {
	if !strings.HasPrefix(of, "{") {
		of = d[of]
	}
	base, members, _ := strings.Cut(strings.ReplaceAll(of, " ", ""), "{")
	for member := range strings.SplitSeq(strings.TrimSuffix(members, "}"), ";") {
		if declared, its, _ := strings.Cut(member, ":"); strings.TrimSuffix(declared, "?") == name {
			return its
		}
	}
	if base == "" {
		return ""
	}
	return d.member(base, name)
}

func (d declarations) extends(name, base string) bool {
	parent, _, _ := strings.Cut(d[name], "{")
	return name == base || parent != "" && d.extends(parent, base)
}

func bare(of string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(of, "NullableOption<"), ">"), "[]")
}

// check returns what is wrong with a value.
func (d declarations) check(value gjson.Result, of, path string) (faults []string) {
	inner, nullable := strings.CutPrefix(of, "NullableOption<")
	element, isList := strings.CutSuffix(strings.TrimSuffix(inner, ">"), "[]")
	switch {
	case value.Type == gjson.Null && nullable:
	case isList && value.IsArray():
		for _, one := range value.Array() {
			faults = append(faults, d.check(one, element, path)...)
		}
	case isList:
		return []string{path + " is no list"}
	case element == "string" && value.Type == gjson.String, element == "number" && value.Type == gjson.Number, element == "boolean" && value.IsBool():
	case value.Type == gjson.String && !strings.Contains(d[element], "{") && strings.Contains(d[element], value.Raw):
	case value.IsObject() && strings.Contains(element+d[element], "{"):
		if _, derived, named := strings.Cut(value.Get(`\@odata\.type`).Str, "microsoft.graph."); named {
			if derived = strings.ToUpper(derived[:1]) + derived[1:]; !d.extends(derived, element) {
				return []string{path + " is no " + element}
			}
			element = derived
		}
		for name, member := range value.Map() {
			name, annotation, _ := strings.Cut(name, "@")
			if its := d.member(element, name); its == "" && name != "" {
				faults = append(faults, path+" has no "+name)
			} else if annotation == "" {
				faults = append(faults, d.check(member, its, path+"."+name)...)
			}
		}
	default:
		return []string{fmt.Sprintf("%s: %.40s is no %s", path, value.Raw, of)}
	}
	return faults
}

var (
	odataLiterals = regexp.MustCompile(`'(?:[^']|'')*'|[\d:T-]+Z|/any\(a:a/\w+|\b(eq|ne|ge|lt|and|or|true|false|desc|startswith)\b`)
	odataNames    = regexp.MustCompile(`[\w/]+`)
)

// options returns the names in a query that its resource lacks.
func (d declarations) options(e graphfake.Exchange) (faults []string) {
	resource := e.Route.Gives
	if strings.HasPrefix(resource, "{") {
		resource = bare(d.member(resource, "value"))
	}
	expand, within, _ := strings.Cut(e.Query.Get("$expand"), "($select=")
	paths := odataNames.FindAllString(odataLiterals.ReplaceAllString(strings.Join([]string{e.Query.Get("$select"), e.Query.Get("$orderby"), e.Query.Get("$filter"), expand}, " "), " "), -1)
	for _, name := range odataNames.FindAllString(within, -1) {
		paths = append(paths, expand+"/"+name)
	}
	for _, path := range paths {
		of := resource
		for name := range strings.SplitSeq(path, "/") {
			of = bare(d.member(of, name))
		}
		if of == "" {
			faults = append(faults, resource+" has no "+path)
		}
	}
	return faults
}

func publishedTypes(t *testing.T, complete bool) {
	d := readDeclarations(t)
	require.ElementsMatch(t, []string{"m has no subjekt", `m.body.contentType: "plain" is no NullableOption<BodyType>`, "m.toRecipients is no list", `m.isRead: "no" is no NullableOption<boolean>`},
		d.check(gjson.Parse(`{"subjekt":"","body":{"contentType":"plain"},"toRecipients":{},"isRead":"no"}`), "Message", "m"), "the check finds faults")
	var faults []string
	unused := slices.Clone(graphfake.Routes())
	for _, e := range seen.exchanges {
		if e.Route == nil || e.Status >= http.StatusBadRequest {
			continue
		}
		unused = slices.DeleteFunc(unused, func(route *graphfake.Route) bool { return route == e.Route })
		faults = append(faults, d.options(e)...)
		if e.Route.Takes != "" {
			faults = append(faults, d.check(gjson.ParseBytes(e.Sent), e.Route.Takes, e.Route.Path+" takes")...)
		}
		if e.Route.Gives != "" {
			faults = append(faults, d.check(gjson.ParseBytes(e.Answer), e.Route.Gives, e.Route.Path+" gives")...)
		}
	}
	slices.Sort(faults)
	// The hits in Microsoft's guide to searching Teams name their sender so, against the types.
	require.Subset(t, []string{"/search/query gives.value.hitsContainers.hits.resource.from has no emailAddress"}, slices.Compact(faults))
	if complete {
		require.Empty(t, unused, "routes that no test has used")
	}
}

// The list is a third party's, who calls the real service with it. It names the least scope for each route.
func TestRoutesAndScopesArePublished(t *testing.T) {
	var published []struct {
		Method, PathPattern string
		Scopes, WorkScopes  json.RawMessage
	}
	require.NoError(t, json.Unmarshal(peers.File(t, "@softeria/ms-365-mcp-server/dist/endpoints.json"), &published))
	ids, scopeNames := regexp.MustCompile(`\{[^}]*\}`), regexp.MustCompile(`[\w.]+`)
	scopes := map[string][]string{}
	for _, p := range published {
		route := strings.ToUpper(p.Method) + " " + ids.ReplaceAllString(p.PathPattern, "{}")
		scopes[route] = append(scopes[route], scopeNames.FindAllString(string(p.Scopes)+string(p.WorkScopes), -1)...)
	}
	var unlisted []string
	for _, route := range graphfake.Routes() {
		name := route.Method + " " + route.Path
		shares := func(with []string) func(string) bool {
			return func(scope string) bool { return slices.Contains(with, scope) }
		}
		if listed, found := scopes[name]; !found {
			unlisted = append(unlisted, name)
		} else {
			require.True(t, slices.ContainsFunc(listed, shares(route.Scopes)), "%s takes %s", name, listed)
		}
		if listed := scopes[strings.Replace(name, "/me/", "/users/{}/", 1)]; listed != nil && strings.HasPrefix(route.Scopes[0], "Mail.") {
			require.True(t, slices.ContainsFunc(listed, shares(route.SharedScopes())), "%s, shared, takes %s", name, listed)
		}
	}
	require.ElementsMatch(t, []string{
		"POST /me/translateExchangeIds", "GET /me/messages/{}/attachments/{}/$value", "GET /me/drive/root", "GET /shares/{}/driveItem",
		"GET /drives/{}/items/{}/content", "PUT /drives/{}/items/{}:/{name}:/content",
	}, unlisted)
}
