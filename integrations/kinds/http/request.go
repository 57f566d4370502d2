package http

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"errand/integrations/kind"
	"errand/integrations/rest"
	"errand/locales"
	"errand/models"
)

// request is one that can be sent any number of times.
type request struct {
	method string
	// address has no query. Its origin and the segments of its path are the editor's alone.
	address string
	query   []string
	header  http.Header
	body    []byte
	// parts are those of a multipart body, as curl takes them.
	parts []string
	// secret names the headers and query parameters that no curl line shows.
	secret []string
	// prefixes are the words before those secrets, such as Bearer.
	prefixes []string
}

func (r request) url() string {
	if len(r.query) == 0 {
		return r.address
	}
	return r.address + "?" + strings.Join(r.query, "&")
}

func nameIn(pair string) string {
	escaped, _, _ := strings.Cut(pair, "=")
	name, _ := url.QueryUnescape(escaped) // an unreadable one is nobody's
	return name
}

// clash reports whether a service may take two names for one, as PHP and Rails do a and a[].
func clash(a, b string) bool {
	a, b = strings.ToLower(strings.TrimSpace(a))+"[", strings.ToLower(strings.TrimSpace(b))+"["
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// without drops the pairs that would stand in for one of the fixed ones.
func without(pairs, fixed []string) []string {
	return slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		return slices.ContainsFunc(fixed, func(other string) bool { return clash(nameIn(other), nameIn(pair)) })
	})
}

// setQuery replaces whatever has their names, so that no argument stands in for a fixed value.
func (r *request) setQuery(fixed ...string) {
	r.query = append(without(r.query, fixed), fixed...)
}

var betweenCookies = regexp.MustCompile(`; *`)

// setHeader replaces a header, but adds to the cookies. The fixed one comes first, where servers look.
func (r *request) setHeader(name, value string) {
	if others := r.header.Get(name); strings.EqualFold(name, "Cookie") && others != "" {
		value = strings.Join(append([]string{value}, without(betweenCookies.Split(others, -1), betweenCookies.Split(value, -1))...), "; ")
	}
	r.header.Set(name, value)
}

// values are a call's arguments and the parameters' fixed values, by name.
type values map[string]json.RawMessage

func (v values) of(p rest.Parameter) (gjson.Result, bool) {
	value := gjson.ParseBytes(v[p.Name])
	return value, value.Type != gjson.Null
}

func (x exchange) build(arguments json.RawMessage) (r request, err error) {
	e, given := x.endpoint, values{}
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil || given == nil {
		return r, locales.E("arguments.not_object")
	}
	for _, p := range e.Parameters {
		if p.Example = p.Value; p.Value != "" {
			given[p.Name] = p.ExampleJSON()
		}
	}
	r = request{method: e.Method, header: http.Header{"Accept": {"application/json, */*;q=0.8"}, "User-Agent": {x.userAgent}}}
	base, baseQuery, _ := strings.Cut(x.URL, "?")
	path, query, _ := strings.Cut(e.Path, "?")
	if path != "" && e.HasOwnAddress() {
		base, baseQuery = "", ""
	} else if path != "" {
		base = strings.TrimRight(base, "/")
	}
	if path, err = fillPath(e, path, given); err != nil {
		return r, err
	}
	r.address = literal(base) + path
	if err := cmp.Or(r.addArguments(e, given), r.addBody(e, given)); err != nil {
		return r, err
	}
	fixed := slices.DeleteFunc(strings.Split(literal(baseQuery+"&"+query+"&"+x.Query.Encode()), "&"), func(pair string) bool { return pair == "" })
	r.query = slices.Concat(fixed, without(r.query, fixed))
	return r, x.addFixedHeaders(&r)
}

var (
	pathPart = regexp.MustCompile(`\{[^{}/]+\}|[^{]+`)
	unfit    = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@/?%\[\]-]+`)
	// A proxy may decode an escaped slash, and Java's servers ignore what follows a semicolon.
	climbs = regexp.MustCompile(`(?:^|[/\\])\.\.?(?:$|[/\\;])`)
)

// literal escapes what an editor has typed into an address. With anything left unescaped,
// net/url would encode the whole path anew, and turn an argument's %2F into a slash.
func literal(text string) string { return unfit.ReplaceAllStringFunc(text, escape) }

func fillPath(e *rest.Endpoint, template string, given values) (string, error) {
	parameters, failure := e.In(rest.InPath), error(nil)
	path := pathPart.ReplaceAllStringFunc(template, func(part string) string {
		at := slices.IndexFunc(parameters, func(p rest.Parameter) bool { return "{"+p.WireName()+"}" == part })
		if at < 0 {
			return literal(part)
		}
		value, _ := given.of(parameters[at])
		if strings.Trim(joined(value, "", "", verbatim), " ") == "" {
			failure = locales.E("http.empty_segment", "Name", parameters[at].Name)
		}
		return inline(parameters[at], value, escape)
	})
	if plain, _ := url.PathUnescape(path); climbs.MatchString(plain) {
		return "", locales.E("http.climbs")
	}
	return path, failure
}

func (r *request) addArguments(e *rest.Endpoint, given values) error {
	var fixed []string
	var cookies []pair
	open := slices.DeleteFunc(slices.Clone(e.In(rest.InQuery)), func(p rest.Parameter) bool { return p.Value != "" })
	for _, p := range e.Parameters {
		switch value, isGiven := given.of(p); {
		case !isGiven:
		case p.In == rest.InHeader:
			text := inline(p, value, verbatim)
			if !httpguts.ValidHeaderFieldValue(text) {
				return locales.E("accounts.control_character", "Field", p.Name)
			}
			r.header.Set(p.WireName(), text)
		case p.In == rest.InCookie && value.IsObject():
			p.Explode = new(false) // its keys would be cookies of the model's choosing
			fallthrough
		case p.In == rest.InCookie:
			cookies = append(cookies, pairs(p, value, escape)...)
		case p.In == rest.InQuery && p.Value != "":
			fixed = append(fixed, encodeEach(pairs(p, value, escape))...)
		case p.In == rest.InQuery:
			r.query = append(r.query, encodeEach(fieldsOf(p, value, open, escape))...)
		}
	}
	r.setQuery(fixed...)
	if cookies != nil {
		r.header.Set("Cookie", encode(cookies, "; "))
	}
	return nil
}

func (x exchange) addFixedHeaders(r *request) error {
	for name := range x.Header {
		r.setHeader(name, x.Header.Get(name))
	}
	for _, h := range x.endpoint.Headers {
		switch {
		case h.From == models.FromEmail:
			h.Value = x.Keys.Email
		case h.Secret:
			if h.Value = x.Keys.Sealed[kind.ToolSecret(x.endpoint.Name, h.Name)]; h.Value == "" {
				return locales.E("accounts.shared_secret_missing", "Field", h.Name)
			}
			r.secret = append(r.secret, h.Name)
		}
		r.setHeader(h.Name, h.Value)
	}
	return nil
}
