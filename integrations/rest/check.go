package rest

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"errand/locales"
	"errand/models"
)

// The limits of one endpoint.
const (
	MaxParameters  = 500
	MaxDescription = 4000
	MaxTitle       = 200
	maxHeaders     = 50
	maxPicks       = 200
	maxPath        = 4000
	maxTemplate    = 64 << 10
	maxSchemas     = 256 << 10
)

// Fault is a refusal of one part of an endpoint, named by its key in the YAML file.
type Fault struct {
	Field string
	Cause error
}

func (f Fault) Error() string { return f.Cause.Error() }
func (f Fault) Unwrap() error { return f.Cause }

func blame(field string, cause error) error {
	if cause == nil {
		return nil
	}
	return Fault{field, cause}
}

// The HTTP client sets these itself.
var reservedHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Expect", "Host", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

// IsFreeHeader reports whether an endpoint may set a header.
func IsFreeHeader(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && !slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name))
}

func (e *Endpoint) checkSize() error {
	schemas := 0
	for _, p := range e.Parameters {
		schemas += len(p.Schema) + len(p.Description) + len(p.Example) + len(p.Value) + len(p.Wire)
	}
	for _, part := range []struct {
		field       string
		size, limit int
	}{
		{"title", utf8.RuneCountInString(e.Title), MaxTitle},
		{"description", utf8.RuneCountInString(e.Description), MaxDescription},
		{"path", len(e.Path), maxPath},
		{"parameters", len(e.Parameters), MaxParameters},
		{"parameters", schemas, maxSchemas},
		{"headers", len(e.Headers), maxHeaders},
		{"body", len(e.Body.Template), maxTemplate},
		{"pick", len(e.Pick), maxPicks},
	} {
		if part.size > part.limit {
			return Fault{part.field, locales.E("rest.too_large", "Field", part.field, "Size", part.size, "Limit", part.limit)}
		}
	}
	return nil
}

func (e *Endpoint) check() error {
	switch {
	case !validName.MatchString(e.Name) || len(e.Name) > MaxName:
		return Fault{"name", locales.E("rest.bad_name", "Limit", MaxName)}
	case !slices.Contains(Methods, e.Method):
		return Fault{"method", notAChoice("method", e.Method, Methods)}
	case slices.ContainsFunc(e.Pick, func(field string) bool { return slices.Contains(strings.Split(field, "."), "") }):
		return Fault{"pick", locales.E("rest.bad_pick")}
	}
	return cmp.Or(e.checkSize(), blame("path", e.checkPath()), blame("parameters", e.checkParameters()), blame("headers", e.checkHeaders()), blame("body", e.checkBody()))
}

func notAChoice[T ~string](key string, value T, choices []T) error {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return locales.E("manifest.not_a_choice", "Key", key, "Value", value, "Choices", strings.Join(words, ", "))
}

func (e *Endpoint) checkPath() error {
	path, query, _ := strings.Cut(e.Path, "?")
	if e.HasOwnAddress() {
		scheme, rest, _ := strings.Cut(path, "://")
		host, _, _ := strings.Cut(rest, "/")
		origin, err := url.Parse(scheme + "://" + host)
		switch {
		case strings.Contains(scheme+host, "{"):
			return locales.E("rest.argument_in_host")
		case err != nil || origin.Scheme != "https" && origin.Scheme != "http" || origin.Hostname() == "" || origin.User != nil:
			return locales.E("rest.bad_path")
		}
		path = strings.TrimPrefix(rest, host)
	}
	plain, err := url.PathUnescape(pathPlaceholder.ReplaceAllString(path, "x"))
	segments := strings.Split(plain, "/")
	switch {
	case PathPlaceholders(query) != nil:
		return locales.E("rest.placeholder_in_query")
	case err != nil, strings.ContainsAny(pathPlaceholder.ReplaceAllString(path, ""), `{}\`), strings.Contains(e.Path, "#"), strings.HasPrefix(path, "//"),
		strings.ContainsFunc(e.Path, func(r rune) bool { return r < ' ' || r == 0x7f }), slices.Contains(segments, ".."), slices.Contains(segments, "."):
		return locales.E("rest.bad_path")
	}
	return nil
}

func (e *Endpoint) checkParameters() error {
	type spot struct {
		in   Place
		wire string
	}
	names, spots, inPath := map[string]bool{}, map[spot]bool{}, PathPlaceholders(e.Path)
	for _, p := range e.Parameters {
		at := spot{p.In, p.WireName()}
		if p.In == InHeader {
			at.wire = http.CanonicalHeaderKey(at.wire)
		}
		switch {
		case !validArgument.MatchString(p.Name) || len(p.Name) > MaxName:
			return locales.E("rest.bad_argument", "Name", p.Name, "Limit", MaxName)
		case names[p.Name] || spots[at]:
			return locales.E("rest.twice", "Name", p.WireName())
		case p.In == InPath && !slices.Contains(inPath, at.wire):
			return locales.E("rest.not_in_path", "Name", at.wire)
		case p.Type == File && (p.In != InBody || e.Body.Type != MultipartBody && e.Body.Type != RawBody):
			return locales.E("rest.misplaced_file", "Name", p.Name)
		}
		if err := p.check(); err != nil {
			return err
		}
		names[p.Name], spots[at] = true, true
	}
	return nil
}

func (p Parameter) check() error {
	switch {
	case !slices.Contains(Places, p.In):
		return notAChoice("in", p.In, Places)
	case p.Schema == "" && !slices.Contains(Types, p.Type):
		return notAChoice("type", p.Type, Types)
	case p.Schema != "" && (p.Schema[0] != '{' || !gjson.Valid(string(p.Schema))):
		return locales.E("rest.bad_schema", "Name", p.Name)
	case p.Style != "" && !slices.Contains(p.In.Styles(), p.Style):
		return notAChoice("style", p.Style, p.In.Styles())
	case p.In == InHeader && !IsFreeHeader(p.WireName()), p.In == InCookie && !httpguts.ValidHeaderFieldName(p.WireName()):
		return locales.E("catalog.bad_header", "Name", p.WireName())
	case p.In != InBody && !httpguts.ValidHeaderFieldValue(p.Value):
		return locales.E("accounts.control_character", "Field", p.Name)
	}
	return checkMediaType(p.ContentType)
}

func checkMediaType(text string) error {
	if parsed, _, err := mime.ParseMediaType(text); text != "" && (err != nil || !strings.Contains(parsed, "/") || !httpguts.ValidHeaderFieldValue(text)) {
		return locales.E("rest.bad_media_type", "Value", text)
	}
	return nil
}

func (e *Endpoint) checkHeaders() error {
	taken := map[string]bool{}
	for _, p := range e.In(InHeader) {
		taken[http.CanonicalHeaderKey(p.WireName())] = true
	}
	for _, h := range e.Headers {
		name := http.CanonicalHeaderKey(h.Name)
		switch {
		case name == "Content-Type":
			return locales.E("rest.content_type_header")
		case !IsFreeHeader(name):
			return locales.E("catalog.bad_header", "Name", h.Name)
		case taken[name]:
			return locales.E("rest.twice", "Name", h.Name)
		case h.From != "" && h.From != models.FromEmail:
			return notAChoice("from", h.From, []models.Origin{models.FromEmail})
		case !httpguts.ValidHeaderFieldValue(h.Value):
			return locales.E("accounts.control_character", "Field", h.Name)
		}
		taken[name] = true
	}
	return nil
}

func (e *Endpoint) checkBody() error {
	b, parameters := e.Body, e.In(InBody)
	switch {
	case b.Type != "" && usualContentTypes[b.Type] == "":
		return notAChoice("type", b.Type, []BodyType{JSONBody, FormBody, MultipartBody, RawBody})
	case b.Type == RawBody && len(parameters) != 1:
		return locales.E("rest.raw_takes_one")
	case b.Template == "":
		return checkMediaType(b.ContentType)
	case b.Type != JSONBody:
		return locales.E("rest.template_is_json")
	case !gjson.Valid(b.Template.JSON()):
		return locales.E("rest.bad_template")
	}
	used, names := b.Template.Placeholders(), e.names()
	for _, p := range parameters {
		if !slices.Contains(used, p.Name) {
			return locales.E("rest.not_in_template", "Name", p.Name)
		}
	}
	// Braces inside a longer string may be the service's own, as in a GraphQL query.
	for _, found := range stringOrBare.FindAllString(string(b.Template), -1) {
		if name := strings.Trim(found, `"{}`); strings.Trim(found, `"`) == "{"+name+"}" && validArgument.MatchString(name) && names[name] == 0 {
			return locales.E("rest.unknown_placeholder", "Name", name)
		}
	}
	return checkMediaType(b.ContentType)
}
