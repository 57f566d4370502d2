package openapi

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/rest"
	"errand/locales"
)

const (
	maxDescription = 1500
	maxTags        = 10
)

// A draft is an operation being read.
type draft struct {
	*reader
	entry
	Operation
	names rest.Names
	// spent counts the bytes in the schemas of its declared parameters.
	spent int
}

func (r *reader) operation(e entry, name string) (Operation, error) {
	if slices.Contains(otherMethods, e.method) {
		return Operation{}, locales.E("openapi.method", "Method", e.method)
	}
	declared, err := r.declared(e)
	if err != nil {
		return Operation{}, err
	}
	d := &draft{reader: r, entry: e, names: rest.Names{}}
	d.Server, d.Caveat = r.prefix(e)
	d.Endpoint = rest.Endpoint{Name: name, Method: e.method, Path: d.Server + cleanPath(e.path, declared), Operation: e.key()}
	d.describe()
	d.readNeeds()
	d.readAccept()
	if err := cmp.Or(d.readParameters(declared), d.readBody(declared), d.Settle()); err != nil {
		return Operation{}, err
	}
	for _, p := range d.Parameters {
		r.output += int(reflect.TypeFor[rest.Parameter]().Size()) + len(p.Schema) + len(p.Description) + len(p.Example)
	}
	return d.Operation, nil
}

func (d *draft) describe() {
	summary := oneLine(prose(cmp.Or(d.op.get("summary"), d.item.get("summary")).text()))
	details := prose(cmp.Or(d.op.get("description"), d.item.get("description")).text())
	if len(summary) <= 100 {
		d.Title = summary
	}
	if strings.HasPrefix(oneLine(details), strings.TrimRight(summary, ".")) {
		summary = ""
	}
	d.Description = clip(cmp.Or(sentences(summary, details), d.key()), maxDescription)
	if d.Deprecated = d.op.get("deprecated").yes(); d.Deprecated {
		d.Description = sentences("Deprecated", d.Description)
	}
	for _, tag := range d.op.get("tags").texts() {
		if tag = clip(oneLine(tag), 100); len(d.Tags) < maxTags && !slices.Contains(d.Tags, tag) {
			d.Tags = append(d.Tags, tag)
		}
	}
}

var (
	// As in {+name}, {proxy+}, {path*} and {id:[0-9]+}.
	decorated   = regexp.MustCompile(`\{[+*]*([^{}:*+=]+)(?:[*+]+|[:=][^{}]*)?\}`)
	queryNames  = regexp.MustCompile(`\{[?&][^{}]*\}`)
	colonMarked = regexp.MustCompile(`/:(\w+)`)
	lonePercent = regexp.MustCompile(`%([^0-9A-Fa-f]|.[^0-9A-Fa-f]|.?$)`)
)

// cleanPath also drops a #suffix, by which documents give one path several operations.
func cleanPath(path string, declared []parameter) string {
	isDeclared := func(name string) bool {
		return slices.ContainsFunc(declared, func(p parameter) bool { return p.spot == spot{"path", name} })
	}
	path, _, _ = strings.Cut(strings.TrimSpace(path), "#")
	path = "/" + strings.TrimLeft(queryNames.ReplaceAllString(lonePercent.ReplaceAllString(path, "%25$1"), ""), "/")
	path = decorated.ReplaceAllStringFunc(path, func(found string) string {
		if isDeclared(found[1 : len(found)-1]) {
			return found
		}
		return decorated.ReplaceAllString(found, "{$1}")
	})
	return colonMarked.ReplaceAllStringFunc(path, func(found string) string {
		if isDeclared(found[2:]) {
			return "/{" + found[2:] + "}"
		}
		return found
	})
}

// readAccept asks for a service's own sort of JSON, where it offers no plain one.
func (d *draft) readAccept() {
	offered := cmp.Or(d.op.get("produces"), d.root.get("produces")).texts()
	for _, response := range d.op.get("responses").members() {
		if !strings.HasPrefix(response.key, "2") {
			continue
		}
		// This is not worth fetching a file for.
		if strings.HasPrefix(response.get("$ref").text(), "#") {
			response, _ = d.target(response)
		}
		for _, content := range response.get("content").members() {
			offered = append(offered, content.key)
		}
	}
	if slices.ContainsFunc(offered, func(t string) bool { return essence(t) == "application/json" }) {
		return
	}
	if at := slices.IndexFunc(offered, func(t string) bool { return strings.HasSuffix(essence(t), "+json") && isConcrete(t) }); at >= 0 {
		d.Headers = []rest.Header{{Name: "Accept", Value: offered[at]}}
	}
}
