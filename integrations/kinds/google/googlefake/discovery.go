package googlefake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

type resource struct {
	Methods   map[string]*method
	Resources map[string]resource
}

type document struct {
	resource
	RootURL, ServicePath string
	Parameters, Schemas  map[string]*schema
}

type method struct {
	ID, HTTPMethod, Path string
	Parameters           map[string]*schema
	Scopes               []string
	Request, Response    *schema
	MediaUpload          struct {
		MaxSize   int64 `json:"maxSize,string"`
		Accept    []string
		Protocols struct{ Simple struct{ Path string } }
	}

	host    string
	schemas map[string]*schema
	paths   []*regexp.Regexp
}

// schema describes a parameter or a value.
type schema struct {
	Ref                                      string `json:"$ref"`
	Type, Format, Location, Minimum, Maximum string
	Required, Repeated                       bool
	Enum                                     []string
	Properties                               map[string]*schema
	Items, AdditionalProperties              *schema
}

var (
	loading sync.Mutex
	loaded  []*method
)

// discover returns the methods that have a handler. They are read once.
func discover(folder string) ([]*method, error) {
	loading.Lock()
	defer loading.Unlock()
	if loaded != nil {
		return loaded, nil
	}
	var methods []*method
	for _, api := range []string{"gmail/v1", "calendar/v3", "drive/v3", "sheets/v4", "people/v1", "tasks/v1", "oauth2/v2"} {
		var d document
		content, err := os.ReadFile(filepath.Join(folder, api, filepath.Dir(api)+"-api.json"))
		if err := cmp.Or(err, json.Unmarshal(content, &d)); err != nil {
			return nil, err
		}
		methods = append(methods, d.methodsOf(d.resource)...)
	}
	if len(methods) != len(handlers) {
		return nil, errors.New("a handler's method is not in the discovery documents")
	}
	loaded = methods
	return methods, nil
}

var (
	reserved = regexp.MustCompile(`\\\{\\\+(\w+)\\\}`)
	simple   = regexp.MustCompile(`\\\{(\w+)\\\}`)
)

func (d *document) methodsOf(r resource) (methods []*method) {
	for _, m := range r.Methods {
		if handlers[m.ID] == nil {
			continue
		}
		own := m.Parameters
		m.host, m.schemas, m.Parameters = strings.Trim(strings.TrimPrefix(d.RootURL, "https:"), "/"), d.Schemas, maps.Clone(d.Parameters)
		maps.Copy(m.Parameters, own)
		for _, path := range []string{"/" + d.ServicePath + m.Path, m.MediaUpload.Protocols.Simple.Path} {
			pattern := simple.ReplaceAllString(reserved.ReplaceAllString(regexp.QuoteMeta(path), `(?P<$1>.+)`), `(?P<$1>[^/:]+)`)
			m.paths = append(m.paths, regexp.MustCompile("^"+pattern+"$"))
		}
		methods = append(methods, m)
	}
	for _, inner := range r.Resources {
		methods = append(methods, d.methodsOf(inner)...)
	}
	return methods
}

var errNoRoute = errors.New("no such route, or none that the stand-in has")

func route(methods []*method, r *http.Request) (*method, map[string]string) {
	verb := r.Method
	if verb == http.MethodPut && r.URL.Query().Has("upload_id") {
		verb = http.MethodPost
	}
	for _, m := range methods {
		for _, path := range m.paths {
			if match := path.FindStringSubmatch(r.URL.EscapedPath()); match != nil && m.HTTPMethod == verb {
				ids := map[string]string{}
				for i, name := range path.SubexpNames() {
					ids[name], _ = url.PathUnescape(match[i]) // net/http has checked it
				}
				return m, ids
			}
		}
	}
	return nil, nil
}

func (m *method) checkQuery(values url.Values) error {
	for name, p := range m.Parameters {
		if p.Required && p.Location == "query" && !values.Has(name) {
			return fmt.Errorf("%s is required", name)
		}
	}
	for name, given := range values {
		p := m.Parameters[name]
		if p == nil || p.Location != "query" || len(given) > 1 && !p.Repeated {
			return fmt.Errorf("%s is unknown, or given twice", name)
		}
		for _, text := range given {
			var value any = text
			if p.Type != "string" && json.Unmarshal([]byte(text), &value) != nil {
				return fmt.Errorf("%s is no %s", name, p.Type)
			}
			if err := m.check(p, value, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// check compares a value with its schema. Null clears a member, in any of them.
func (m *method) check(s *schema, value any, at string) error {
	if s == nil {
		return fmt.Errorf("%s is unknown", at)
	}
	s = cmp.Or(m.schemas[s.Ref], s)
	var fits bool
	switch value := value.(type) {
	case nil:
		fits = true
	case bool:
		fits = s.Type == "boolean"
	case float64:
		least, noLeast := strconv.ParseFloat(s.Minimum, 64)
		most, noMost := strconv.ParseFloat(s.Maximum, 64)
		fits = (s.Type == "number" || s.Type == "integer" && value == float64(int64(value))) && (noLeast != nil || value >= least) && (noMost != nil || value <= most)
	case string:
		_, noTime := time.Parse(time.RFC3339, value)
		_, noDate := time.Parse(time.DateOnly, value)
		fits = s.Type == "string" && (s.Enum == nil || slices.Contains(s.Enum, value)) && (s.Format != "date-time" || noTime == nil) && (s.Format != "date" || noDate == nil)
	case []any:
		for _, item := range value {
			if err := m.check(s.Items, item, at+"[]"); err != nil {
				return err
			}
		}
		fits = s.Type == "array"
	case Object:
		for name, member := range value {
			if err := m.check(cmp.Or(s.Properties[name], s.AdditionalProperties), member, at+"."+name); err != nil {
				return err
			}
		}
		fits = s.Type == "object"
	}
	if !fits && s.Type != "any" {
		return fmt.Errorf("%s: %.100v does not fit", at, value)
	}
	return nil
}

// shape checks an answer, and keeps of it what a mask names.
func (m *method) shape(answer Object, fields string) (any, error) {
	var plain any
	encoded, _ := json.Marshal(answer)
	if err := cmp.Or(json.Unmarshal(encoded, &plain), m.check(m.Response, plain, "answer")); err != nil || fields == "" {
		return plain, err
	}
	wanted, _ := parseMask(fields)
	return wanted.keep(plain), m.checkMask(m.Response, wanted)
}

// mask is a parsed "a,b(c,d)".
type mask map[string]mask

func parseMask(text string) (parsed mask, rest string) {
	for parsed = (mask{}); text != "" && text[0] != ')'; text = strings.TrimPrefix(text, ",") {
		end := strings.IndexAny(text+",", ",()")
		name := text[:end]
		if parsed[name], text = nil, text[end:]; strings.HasPrefix(text, "(") {
			parsed[name], text = parseMask(text[1:])
		}
	}
	return parsed, strings.TrimPrefix(text, ")")
}

func (m *method) checkMask(s *schema, wanted mask) error {
	s = cmp.Or(s.Items, s)
	for name, inner := range wanted {
		member := cmp.Or(m.schemas[s.Ref], s).Properties[name]
		if member == nil {
			return fmt.Errorf("the field %s is unknown", name)
		}
		if err := m.checkMask(member, inner); err != nil {
			return err
		}
	}
	return nil
}

func (wanted mask) keep(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			wanted.keep(item)
		}
	case Object:
		for name, member := range value {
			if inner, named := wanted[name]; named {
				inner.keep(member)
			} else if wanted != nil {
				delete(value, name)
			}
		}
	}
	return value
}
