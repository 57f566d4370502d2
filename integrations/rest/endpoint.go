// Package rest describes the endpoints of a REST API, as people write them and as imports make them.
package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/kind"
	"errand/models"
)

// Endpoint is one tool of a REST API. All that reads one expects it to have passed Settle.
type Endpoint struct {
	Name        string `json:"name" yaml:"name"`
	Title       string `json:"title,omitempty" yaml:"title,omitempty"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	Method      string `json:"method,omitempty" yaml:"method,omitempty"`
	// Path follows the base address, or is a whole address. It holds each path
	// parameter as {wire name}, and may end in a fixed query.
	Path string `json:"path" yaml:"path"`
	// Action overrules what the method says.
	Action     *bool       `json:"action,omitempty" yaml:"action,omitempty"`
	Parameters []Parameter `json:"parameters,omitempty" yaml:"parameters,omitempty"`
	Headers    []Header    `json:"headers,omitempty" yaml:"headers,omitempty"`
	Body       Body        `json:"body,omitzero" yaml:"body,omitempty"`
	// Pick lists the fields of the response that the model gets, as in items.id. Empty means all.
	Pick []string `json:"pick,omitempty" yaml:"pick,omitempty,flow"`
	// Auth overrides the integration's.
	Auth *Auth    `json:"auth,omitempty" yaml:"auth,omitempty,flow"`
	Tags []string `json:"tags,omitempty" yaml:"tags,omitempty,flow"`
	// Operation is "METHOD /path" as its document has it, by which a later import knows it. It is empty if made by hand.
	Operation string `json:"operation,omitempty" yaml:"operation,omitempty"`
	// Edited names what people have changed since, which a later import keeps: keys, and "parameters.NAME".
	Edited []string `json:"edited,omitempty" yaml:"edited,omitempty,flow"`
	// Download follows a redirect to a file, without any credentials.
	Download bool `json:"download,omitempty" yaml:"download,omitempty"`
}

// Methods are those that an endpoint can have.
var Methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions}

// IsAction reports whether a call may change anything.
func (e *Endpoint) IsAction() bool {
	if e.Action != nil {
		return *e.Action
	}
	return !e.isSafe()
}

func (e *Endpoint) isSafe() bool { return e.Method == http.MethodGet || e.Method == http.MethodHead }

// HasOwnAddress reports whether Path is a whole address.
func (e *Endpoint) HasOwnAddress() bool { return !strings.HasPrefix(e.Path, "/") }

// In returns the parameters that travel in one place.
func (e *Endpoint) In(place Place) []Parameter {
	return slices.DeleteFunc(slices.Clone(e.Parameters), func(p Parameter) bool { return p.In != place })
}

// Tool returns the endpoint as the model sees it.
func (e *Endpoint) Tool() kind.Tool {
	return kind.Tool{Name: e.Name, Title: e.Title, Description: cmp.Or(e.Description, e.Title), Schema: e.Schema(), ReadOnly: !e.IsAction()}
}

// Header is sent with each call, out of the model's sight.
type Header struct {
	Name string `json:"name" yaml:"name"`
	// Value is empty in a stored secret header, whose value is sealed.
	Value  string `json:"value,omitempty" yaml:"value,omitempty"`
	Secret bool   `json:"secret,omitempty" yaml:"secret,omitempty"`
	// From is empty, or models.FromEmail for the caller's email.
	From models.Origin `json:"from,omitempty" yaml:"from,omitempty" of:"email"`
}

// Body says how the parameters in the body are sent. The zero value is no body.
type Body struct {
	Type BodyType `json:"type,omitempty" yaml:"type,omitempty" of:"json form multipart raw"`
	// ContentType replaces the type's usual one.
	ContentType string `json:"content_type,omitempty" yaml:"content_type,omitempty"`
	// Template is for JSON. Without one, the body is an object with each parameter under its wire name.
	Template Template `json:"template,omitempty" yaml:"template,omitempty"`
	// Optional leaves the body out of a call that gives none of its parameters.
	Optional bool `json:"optional,omitempty" yaml:"optional,omitempty"`
}

// ShortKey implements yamlfile.Shorthand.
func (Body) ShortKey() string { return "type" }

// BodyType is an encoding of the body.
type BodyType string

// The encodings.
const (
	JSONBody      BodyType = "json"
	FormBody      BodyType = "form"
	MultipartBody BodyType = "multipart"
	RawBody       BodyType = "raw" // the only body parameter, a string or a file, as it is
)

var usualContentTypes = map[BodyType]string{
	JSONBody:      "application/json",
	FormBody:      "application/x-www-form-urlencoded",
	MultipartBody: "multipart/form-data",
	RawBody:       "application/octet-stream",
}

// MediaType returns the Content-Type, without a multipart body's boundary.
func (b Body) MediaType() string { return cmp.Or(b.ContentType, usualContentTypes[b.Type]) }
