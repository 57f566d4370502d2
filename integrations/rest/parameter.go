package rest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"errand/locales"
	"errand/models/yamlfile"
)

// Parameter is one argument of an endpoint, and where it travels.
type Parameter struct {
	Name string `json:"name" yaml:"name"`
	// Wire is the service's name for it, if that is not Name.
	Wire string `json:"wire,omitempty" yaml:"wire,omitempty"`
	In   Place  `json:"in,omitempty" yaml:"in,omitempty" of:"path query header cookie body"`
	Type Type   `json:"type,omitempty" yaml:"type,omitempty" of:"string integer number boolean array object file"`
	// Schema is a JSON Schema without references, in place of Type.
	Schema      yamlfile.JSON `json:"schema,omitempty" yaml:"schema,omitempty"`
	Required    bool          `json:"required,omitempty" yaml:"required,omitempty"`
	Description string        `json:"description,omitempty" yaml:"description,omitempty"`
	// Example is a value for the test panel: JSON, or for a string the text itself.
	Example string `json:"example,omitempty" yaml:"example,omitempty"`
	// Value, if set, is always sent, and the model gets no argument.
	Value   string `json:"value,omitempty" yaml:"value,omitempty"`
	Style   Style  `json:"style,omitempty" yaml:"style,omitempty" of:"simple label matrix form space-delimited pipe-delimited tab-delimited deep-object json"`
	Explode *bool  `json:"explode,omitempty" yaml:"explode,omitempty"`
	// ContentType is that of its part in a multipart body.
	ContentType string `json:"content_type,omitempty" yaml:"content_type,omitempty"`
}

// ShortKey implements yamlfile.Shorthand.
func (Parameter) ShortKey() string { return "name" }

// WireName returns the service's name for the parameter.
func (p Parameter) WireName() string { return cmp.Or(p.Wire, p.Name) }

// Spelling returns the style and whether it is exploded, with OpenAPI's defaults.
func (p Parameter) Spelling() (style Style, explode bool) {
	if style = cmp.Or(p.Style, Form); p.In == InPath || p.In == InHeader {
		style = cmp.Or(p.Style, Simple)
	}
	if p.Explode != nil {
		return style, *p.Explode
	}
	return style, style == Form || style == DeepObject
}

// Place is where a parameter travels.
type Place string

// The places.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InCookie Place = "cookie"
	InBody   Place = "body"
)

// Places lists them all.
var Places = []Place{InPath, InQuery, InHeader, InCookie, InBody}

// Type is the sort of value that a parameter takes.
type Type string

// The types: JSON's, and a file for a multipart or raw body.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Array   Type = "array"
	Object  Type = "object"
	File    Type = "file"
)

// Types lists them all.
var Types = []Type{String, Integer, Number, Boolean, Array, Object, File}

// Style is how a list or an object is written outside JSON.
type Style string

// The styles of OpenAPI.
const (
	Simple         Style = "simple"
	Label          Style = "label"
	Matrix         Style = "matrix"
	Form           Style = "form"
	SpaceDelimited Style = "space-delimited"
	PipeDelimited  Style = "pipe-delimited"
	TabDelimited   Style = "tab-delimited"
	DeepObject     Style = "deep-object"
	AsJSON         Style = "json" // the value's JSON text
)

// Styles lists them all.
var Styles = []Style{Simple, Label, Matrix, Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject, AsJSON}

var stylesIn = map[Place][]Style{
	InPath:   {Simple, Label, Matrix, SpaceDelimited, PipeDelimited, TabDelimited, AsJSON},
	InHeader: {Simple, SpaceDelimited, PipeDelimited, TabDelimited, AsJSON},
	InCookie: {Form, AsJSON},
	InQuery:  {Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject, AsJSON},
	InBody:   {Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject, AsJSON},
}

// Styles returns those that suit the place.
func (p Place) Styles() []Style { return stylesIn[p] }

// Upload is the argument of a parameter of type File.
type Upload struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Text      string `json:"text"`
	Base64    string `json:"base64"`
}

// ReadUpload returns a file argument and its content.
func ReadUpload(argument json.RawMessage) (file Upload, content []byte, err error) {
	if err := json.Unmarshal(argument, &file); err != nil {
		return file, nil, locales.E("rest.bad_upload")
	}
	if file.Base64 == "" {
		return file, []byte(file.Text), nil
	}
	if content, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(file.Base64, "=\r\n")); err != nil || file.Text != "" {
		return file, nil, locales.E("rest.bad_upload")
	}
	return file, content, nil
}
