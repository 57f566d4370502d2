package openapi

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"errand/integrations/rest"
	"errand/models"
)

const (
	maxSchemes = 50
	maxScopes  = 200
)

var (
	credentialName = regexp.MustCompile(`(?i)^(?:x-)?(?:(?:api|access|auth|oauth|private)[-_]?(?:key|token)|token|authorization)$`)
	namesKey       = regexp.MustCompile(`(?i)key|token|auth|secret`)
	statedPrefix   = regexp.MustCompile(`(?i)\b(bearer|jwt)\b|["'` + "`" + `:]\s*(token|bot|apikey|api-key|key|ssws)(?:["'` + "`" + `]| [<{\[$A-Z])`)
)

func (r *reader) needsOf(e entry) []*node {
	needs := cmp.Or(e.op.get("security"), r.root.get("security")).items()
	return needs[:min(len(needs), maxSchemes)]
}

// readSecurity proposes authentication, and notes the parameters that only repeat it.
func (r *reader) readSecurity(d *Document, entries []entry) {
	r.credentials = map[spot]bool{}
	schemes := cmp.Or(r.root.get("components").get("securitySchemes"), r.root.get("securityDefinitions")).members()
	for _, named := range schemes[:min(len(schemes), maxSchemes)] {
		scheme, _ := r.resolve(named)
		ways := r.ways(named.key, scheme)
		if ways == nil {
			d.Unsupported = append(d.Unsupported, clip(named.key, 100))
		}
		for _, way := range ways {
			d.Auth = append(d.Auth, Proposal{Auth: way, Scheme: named.key, Help: clip(oneLine(prose(scheme.get("description").text())), 300), guessed: len(ways) > 1 && way.Type == rest.TokenAuth})
		}
	}
	for i := range d.Auth {
		r.weigh(&d.Auth[i], d.Auth, entries)
	}
	slices.SortStableFunc(d.Auth, func(a, b Proposal) int { return cmp.Or(b.uses-a.uses, a.effort()-b.effort()) })
	for _, at := range r.repeatedCredentials(entries) {
		if r.credentials[at.folded()] = true; d.Auth == nil && at.in != "formdata" {
			d.Auth = []Proposal{{Auth: key(at, "Bearer"), Scheme: at.name}}
		}
	}
	var distinct []Proposal
	for _, p := range d.Auth {
		r.credentials[p.spot().folded()] = true
		if !slices.ContainsFunc(distinct, func(other Proposal) bool { return reflect.DeepEqual(other.Auth, p.Auth) }) {
			distinct = append(distinct, p)
		}
	}
	d.Auth = distinct
}

// ways returns nil for a scheme that Errand cannot follow.
func (r *reader) ways(name string, scheme *node) []rest.Auth {
	kind, word := strings.ToLower(scheme.get("type").text()), strings.ToLower(scheme.get("scheme").text())
	at := spot{strings.ToLower(scheme.get("in").text()), scheme.get("name").text()}
	bearer := key(spot{"header", "Authorization"}, "Bearer")
	switch {
	case kind == "basic" || kind == "http" && word == "basic":
		return []rest.Auth{{Type: rest.BasicAuth}}
	case kind == "bearer" || kind == "openidconnect" || kind == "http" && (word == "bearer" || word == "oauth"):
		return []rest.Auth{bearer}
	case kind == "http" && word == "token":
		return []rest.Auth{key(spot{"header", "Authorization"}, "Token")}
	case kind == "apikey" && scheme.get("x-amazon-apigateway-authtype").text() == "awsSigv4":
	case kind == "apikey" && (at.in == "query" && at.name != "" || at.in == "header" && rest.IsFreeHeader(at.name)):
		return []rest.Auth{key(at, prefixIn(rest.SnakeCase(clip(name, 100)), clip(scheme.get("description").text(), 2000)))}
	case kind == "apikey" && at.in == "cookie" && httpguts.ValidHeaderFieldName(at.name):
		return []rest.Auth{{Type: rest.TokenAuth, Header: "Cookie", Prefix: new(at.name + "=")}}
	case kind == "oauth2":
		return append(r.flows(scheme), bearer) // most such services also hand out tokens
	}
	return nil
}

// prefixIn finds the word before a key, for which a document has no field.
func prefixIn(name, description string) string {
	match := statedPrefix.FindStringSubmatch(description + "\n" + strings.ReplaceAll(name, "_", " "))
	switch {
	case match != nil && match[1] != "":
		return "Bearer"
	case match != nil:
		return match[2]
	case name == "bot_token":
		return "Bot"
	}
	return ""
}

// key uses the prefix in the Authorization header alone.
func key(at spot, prefix string) rest.Auth {
	if at.in == "query" {
		return rest.Auth{Type: rest.TokenAuth, Query: at.name}
	}
	if at.folded().name != "authorization" {
		prefix = ""
	}
	return rest.Auth{Type: rest.TokenAuth, Header: at.name, Prefix: &prefix}
}

func (r *reader) flows(scheme *node) (ways []rest.Auth) {
	address := func(n *node) string {
		if found := webAddress(webAddress(r.root.file.address, r.base+"/"), n.text()); found != nil && n.text() != "" {
			return found.String()
		}
		return ""
	}
	for _, flow := range append([]*node{scheme}, scheme.get("flows").members()...) {
		way := rest.Auth{AuthorizeURL: address(flow.get("authorizationUrl")), TokenURL: address(flow.get("tokenUrl"))}
		switch name := cmp.Or(flow.get("flow").text(), flow.key); {
		case way.TokenURL == "":
		case (name == "authorizationCode" || name == "accessCode") && way.AuthorizeURL != "":
			way.Type = rest.OAuth
			ways = append(ways, way)
		case name == "clientCredentials" || name == "application":
			ways = append(ways, rest.Auth{Type: rest.ClientCredentials, TokenURL: way.TokenURL})
		}
	}
	return ways[:min(len(ways), 2)]
}

// weigh counts the operations that take a proposal, and collects what they need with it.
func (r *reader) weigh(p *Proposal, all []Proposal, entries []entry) {
	partners := map[string]int{}
	for _, e := range entries {
		var simplest *node
		for _, need := range r.needsOf(e) {
			if need.get(p.Scheme) != nil && (simplest == nil || len(need.members()) < len(simplest.members())) {
				simplest = need
			}
		}
		if simplest == nil || len(simplest.members()) > maxSchemes {
			continue
		}
		p.uses++
		for _, partner := range simplest.members() {
			partners[partner.key]++
		}
		if p.Type == rest.OAuth || p.Type == rest.ClientCredentials {
			p.Scopes = addScopes(p.Scopes, simplest.get(p.Scheme))
		}
	}
	for _, other := range all {
		if at := other.spot(); other.Scheme != p.Scheme && 2*partners[other.Scheme] > p.uses && at.folded().name != "authorization" && at.in != "cookie" && at != p.spot() {
			p.Also = append(p.Also, models.Parameter{Name: at.name, In: models.Place(at.in), Type: models.TextParameter, From: models.FromAccount, Secret: true})
		}
	}
}

func addScopes(scopes []string, list *node) []string {
	for _, item := range list.items()[:min(len(list.items()), maxScopes)] {
		if scope := item.text(); scope != "" && scope != "none" && len(scopes) < maxScopes && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

func (p Proposal) spot() spot {
	if p.Query != "" {
		return spot{"query", p.Query}
	}
	if p.Header == "Cookie" && *p.Prefix != "" {
		return spot{"cookie", strings.TrimSuffix(*p.Prefix, "=")}
	}
	return spot{"header", cmp.Or(p.Header, "Authorization")}
}

// effort ranks proposals by how soon an admin has a working account. A key in the query ends up in logs.
func (p Proposal) effort() int {
	return slices.Index([]bool{
		p.Type == rest.TokenAuth && p.spot().folded().name == "authorization" && !p.guessed, namesKey.MatchString(p.Header) && !p.guessed,
		p.Type == rest.BasicAuth, p.Type == rest.ClientCredentials, namesKey.MatchString(p.Query), p.guessed, true,
	}, true)
}

// repeatedCredentials finds a credential that most operations declare as a parameter. No model should be asked for it.
func (r *reader) repeatedCredentials(entries []entry) (found []spot) {
	uses := map[string]int{}
	for _, e := range entries {
		declared, _ := r.declared(e) // its fault is reported with the operation
		for _, p := range declared {
			if (p.in == "header" || p.in == "query" || p.in == "formdata") && credentialName.MatchString(p.name) {
				if uses[strings.ToLower(p.name)]++; !slices.Contains(found, p.spot) && len(found) < maxSchemes {
					found = append(found, p.spot)
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(at spot) bool {
		name := strings.ToLower(at.name)
		return 2*uses[name] <= len(entries) || name == "token" && uses[name] < 3
	})
}

// readNeeds notes the scopes, and that an operation wants no credentials.
func (d *draft) readNeeds() {
	if own := d.op.get("security"); own.isList() && len(own.items()) == 0 && len(d.root.get("security").items()) > 0 {
		d.Auth = &rest.Auth{Type: rest.NoAuth}
	}
	for _, need := range d.needsOf(d.entry) {
		for _, scheme := range need.members() {
			if d.Scopes == nil {
				d.Scopes = addScopes(nil, scheme)
			}
		}
	}
}
