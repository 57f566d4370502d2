package http

import (
	"bytes"
	"cmp"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
	"errand/models/files"
)

func (r *request) addBody(e *rest.Endpoint, given values) (err error) {
	parameters := e.In(rest.InBody)
	none := !slices.ContainsFunc(parameters, func(p rest.Parameter) bool { return given[p.Name] != nil })
	mediaType := e.Body.MediaType()
	switch body := e.Body; {
	case body.Type == "", none && (body.Optional || body.Type == rest.RawBody):
		return nil
	case body.Template != "":
		var names []string
		for _, p := range e.Parameters {
			names = append(names, p.Name)
		}
		if r.body = body.Template.Fill(names, given); r.body == nil {
			return nil
		}
	case body.Type == rest.JSONBody:
		r.body = object(parameters, given)
	case body.Type == rest.FormBody:
		r.body = []byte(encode(fields(parameters, given), "&"))
	case body.Type == rest.MultipartBody:
		mediaType, err = r.addParts(mediaType, parameters, given)
	default:
		mediaType, err = r.addRaw(body, parameters[0], given)
	}
	r.header.Set("Content-Type", mediaType)
	return err
}

func object(parameters []rest.Parameter, given values) []byte {
	var members []string
	for _, p := range parameters {
		if given[p.Name] != nil {
			members = append(members, string(rest.Quote(p.WireName()))+":"+string(given[p.Name]))
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

func fields(parameters []rest.Parameter, given values) (all []pair) {
	for _, p := range parameters {
		if value, isGiven := given.of(p); isGiven {
			all = append(all, fieldsOf(p, value, parameters, escape)...)
		}
	}
	return all
}

// fieldsOf drops an object's key that would stand in for a fixed value, or for another argument past its schema and its conditions.
func fieldsOf(p rest.Parameter, value gjson.Result, beside []rest.Parameter, escape func(string) string) []pair {
	return slices.DeleteFunc(pairs(p, value, escape), func(field pair) bool {
		return p.Value == "" && slices.ContainsFunc(beside, func(other rest.Parameter) bool {
			return clash(other.WireName(), field.name) && (other.Value != "" || !clash(p.WireName(), field.name))
		})
	})
}

func (r *request) addRaw(body rest.Body, p rest.Parameter, given values) (mediaType string, err error) {
	value, _ := given.of(p)
	if p.Type != rest.File {
		r.body = []byte(textOf(value))
		return body.MediaType(), nil
	}
	file, content, err := upload(p, value)
	if r.body, r.parts = content, []string{"--data-binary", "@" + file.Name}; isPattern(body.ContentType) {
		return file.MediaType, err
	}
	return body.MediaType(), err
}

func isPattern(mediaType string) bool { return strings.ContainsAny(mediaType, "*,") }

// upload reads a file argument, and gives it a name and a type that are fit for a header.
func upload(p rest.Parameter, value gjson.Result) (file rest.Upload, content []byte, err error) {
	file, content, err = rest.ReadUpload([]byte(value.Raw))
	if isPattern(p.ContentType) {
		p.ContentType = ""
	}
	file.MediaType = cmp.Or(p.ContentType, mime.FormatMediaType(file.MediaType, nil), http.DetectContentType(content))
	file.Name = files.Name(cmp.Or(file.Name, "file"+extension(file.MediaType)))
	return file, content, err
}

func extension(mediaType string) string {
	base, _, _ := mime.ParseMediaType(mediaType) // without one, there is no extension
	known, _ := mime.ExtensionsByType(base)
	if _, subtype, _ := strings.Cut(base, "/"); slices.Contains(known, "."+subtype) {
		return "." + subtype
	}
	if base == "text/plain" {
		return ".txt"
	}
	return ""
}

func (r *request) addParts(mediaType string, parameters []rest.Parameter, given values) (string, error) {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	add := func(name, filename, contentType string, content []byte) {
		header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + escapeName.Replace(name) + `"`}}
		if filename != "" {
			header["Content-Disposition"][0] += `; filename="` + escapeName.Replace(filename) + `"`
		}
		if contentType != "" {
			header.Set("Content-Type", contentType)
		}
		part, _ := writer.CreatePart(header) // a buffer takes all
		_, _ = part.Write(content)
	}
	for _, p := range parameters {
		switch value, isGiven := given.of(p); {
		case !isGiven:
		case p.Type == rest.File:
			file, content, err := upload(p, value)
			if err != nil {
				return "", err
			}
			add(p.WireName(), file.Name, file.MediaType, content)
			r.parts = append(r.parts, "-F", p.WireName()+"=@"+file.Name)
		default:
			if nested := value.IsObject() || value.IsArray() && value.Get("0").Type == gjson.JSON; p.Style == "" && (nested || isJSON(p.ContentType)) {
				p.Style, p.ContentType = rest.AsJSON, cmp.Or(p.ContentType, "application/json")
			}
			for _, field := range fieldsOf(p, value, parameters, verbatim) {
				add(field.name, "", p.ContentType, []byte(field.value))
				r.parts = append(r.parts, "--form-string", field.name+"="+field.value)
			}
		}
	}
	err := writer.Close()
	r.body = body.Bytes()
	return mediaType + "; boundary=" + writer.Boundary(), err
}

// escapeName is how browsers write a field's name and a file's.
var escapeName = strings.NewReplacer("\r", "%0D", "\n", "%0A", `"`, "%22", `\`, `\\`)
