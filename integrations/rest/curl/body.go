package curl

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
	"errand/locales"
	"errand/models/yamlfile"
)

const (
	maxExample = 2000
	maxDepth   = 6
)

// add makes a list of a parameter that is given twice.
func (r *Request) add(p rest.Parameter, wire string) {
	all := &r.Endpoint.Parameters
	if len(*all) > rest.MaxParameters { // which Settle refuses
		return
	}
	if at := slices.IndexFunc(*all, func(other rest.Parameter) bool { return other.In == p.In && other.WireName() == wire }); at >= 0 {
		if first := &(*all)[at]; first.Type == "" && first.Schema == "" && p.In != rest.InHeader {
			first.Schema, first.Example = `{"type":"array","items":{"type":"string"}}`, "["+string(rest.Quote(first.Example))+"]"
		}
		return
	}
	if len(p.Example) > maxExample {
		p.Example = ""
	}
	r.names.Argument(&p, wire)
	*all = append(*all, p)
}

// example returns a value unless it is a secret, which has no place in an endpoint.
func (r *Request) example(name, value string) string {
	if given(value) != "" && isSecret(name, value) {
		r.Notes = append(r.Notes, locales.T("curl.secret_dropped", "Name", name))
		return ""
	}
	return given(value)
}

// readFields reads a query or a form.
func (r *Request) readFields(encoded string, place rest.Place) {
	unescape := func(text string) string {
		plain, err := url.QueryUnescape(text)
		if err != nil {
			return text
		}
		return plain
	}
	for pair := range strings.SplitSeq(encoded, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, value = unescape(name), unescape(value)
		if name == "" || place == rest.InQuery && isSecret(name, value) && r.signInWith(rest.Auth{Query: name}, value) {
			continue
		}
		r.add(rest.Parameter{In: place, Example: r.example(name, value)}, name)
	}
}

func (r *Request) readBody(c *command, contentType string) error {
	mediaType, settings, _ := mime.ParseMediaType(contentType) // Settle refuses a broken one
	body, data := &r.Endpoint.Body, strings.TrimSpace(strings.Join(c.data, "&"))
	saysJSON, saysForm := strings.HasSuffix(mediaType, "json"), mediaType == "" || mediaType == "application/x-www-form-urlencoded"
	switch {
	case c.parts != nil || mediaType == "multipart/form-data":
		body.Type, contentType = rest.MultipartBody, ""
		r.readParts(append(c.parts, splitParts(data, settings["boundary"])...))
	case c.data == nil && !c.dataFile || data == "" && !c.dataFile && !saysJSON:
		return nil
	case c.dataFile && saysJSON:
		body.Type = rest.JSONBody
		r.readWhole(rest.Parameter{Schema: "{}"})
	case c.dataFile:
		body.Type = rest.RawBody
		r.add(rest.Parameter{In: rest.InBody, Type: rest.File, Required: true}, "body")
	case saysJSON || saysForm && strings.ContainsAny(data[:1], "{["):
		if body.Type = rest.JSONBody; !json.Valid([]byte(cmp.Or(data, "{}"))) {
			return locales.E("curl.bad_json")
		}
		r.readJSON(gjson.Parse(cmp.Or(data, "{}")))
	case saysForm && strings.Contains(data, "="):
		body.Type = rest.FormBody
		r.readFields(data, rest.InBody)
	default: // no example, as a secret in it could not be told
		body.Type = rest.RawBody
		r.add(rest.Parameter{In: rest.InBody, Required: true}, "body")
	}
	if contentType != "" && mediaType != body.MediaType() {
		body.ContentType = contentType
	}
	return nil
}

// splitParts reads a multipart body as a browser copies it.
func splitParts(data, boundary string) (parts []part) {
	for reader := multipart.NewReader(strings.NewReader(data), boundary); ; {
		next, err := reader.NextPart()
		if err != nil {
			return parts
		}
		value, _ := io.ReadAll(next) // of a part that breaks off, the name is enough
		parts = append(parts, part{name: next.FormName(), value: string(value), file: next.FileName() != ""})
	}
}

func (r *Request) readParts(parts []part) {
	for _, p := range parts {
		switch {
		case p.name == "":
		case p.file:
			r.add(rest.Parameter{In: rest.InBody, Type: rest.File, Required: true, ContentType: p.mediaType}, p.name)
		default:
			r.add(rest.Parameter{In: rest.InBody, Example: r.example(p.name, p.value), ContentType: p.mediaType}, p.name)
		}
	}
}

func (r *Request) readJSON(value gjson.Result) {
	if !value.IsObject() {
		r.readWhole(r.describe("body", value))
		return
	}
	for key, member := range value.ForEach {
		if key.Str != "" {
			r.add(r.describe(key.Str, member), key.Str)
		}
	}
}

func (r *Request) readWhole(p rest.Parameter) {
	p.Name, p.In, p.Required = r.names.Take("body"), rest.InBody, true
	r.Endpoint.Parameters, r.Endpoint.Body.Template = append(r.Endpoint.Parameters, p), rest.Template("{"+p.Name+"}")
}

// describe makes a parameter that takes values like the given one.
func (r *Request) describe(name string, value gjson.Result) rest.Parameter {
	p := rest.Parameter{In: rest.InBody, Type: typeOf(value)}
	switch {
	case p.Type == rest.String:
		p.Example = r.example(name, value.Str)
	case len(value.Raw) <= maxExample && !holdsSecret(name, value):
		p.Example = value.Get("@ugly").Raw
	}
	if value.Type == gjson.JSON || value.Type == gjson.Null {
		p.Schema = yamlfile.JSON(schemaOf(value, maxDepth))
	}
	return p
}

func typeOf(value gjson.Result) rest.Type {
	switch {
	case value.IsObject():
		return rest.Object
	case value.IsArray():
		return rest.Array
	case value.IsBool():
		return rest.Boolean
	case value.Type == gjson.Number: // a price of 5 does not rule out 5.50
		return rest.Number
	case value.Type == gjson.String:
		return rest.String
	}
	return ""
}

func holdsSecret(name string, value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return isSecret(name, value.String())
	}
	for key, inner := range value.ForEach {
		if holdsSecret(cmp.Or(key.Str, name), inner) {
			return true
		}
	}
	return false
}

func schemaOf(value gjson.Result, depth int) string {
	if value.Type == gjson.Null || depth == 0 {
		return "{}"
	}
	inside := ""
	if value.IsArray() {
		inside = `,"items":` + schemaOf(value.Get("0"), depth-1)
	} else if value.IsObject() {
		var properties []string
		for key, member := range value.ForEach {
			properties = append(properties, key.Raw+":"+schemaOf(member, depth-1))
		}
		inside = `,"properties":{` + strings.Join(properties, ",") + "}"
	}
	return `{"type":"` + string(typeOf(value)) + `"` + inside + "}"
}
