package rest

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/models/yamlfile"
)

// Settle fills in what people leave out, and returns a Fault if the endpoint cannot be used.
// Settling it again changes nothing.
func (e *Endpoint) Settle() error {
	if err := e.checkSize(); err != nil {
		return err
	}
	e.Name, e.Path = strings.TrimSpace(e.Name), strings.TrimSpace(e.Path)
	e.Method = cmp.Or(strings.ToUpper(strings.TrimSpace(e.Method)), http.MethodGet)
	e.Parameters = slices.Clone(e.Parameters)
	if e.Path != "" && e.Path[0] != '/' && !strings.Contains(strings.Split(e.Path, "?")[0], "://") {
		e.Path = "/" + e.Path
	}
	e.liftQuery()
	inPath, inTemplate := PathPlaceholders(e.Path), e.Body.Template.Placeholders()
	for i := range e.Parameters {
		e.settleParameter(&e.Parameters[i], inPath, inTemplate)
	}
	for _, wire := range inPath {
		if !slices.ContainsFunc(e.Parameters, func(p Parameter) bool { return p.In == InPath && p.WireName() == wire }) {
			p := Parameter{In: InPath, Type: String, Required: true}
			e.names().Argument(&p, wire)
			e.Parameters = append(e.Parameters, p)
		}
	}
	switch body := e.In(InBody); {
	case e.Body.Type != "":
	case slices.ContainsFunc(body, func(p Parameter) bool { return p.Type == File }):
		e.Body.Type = MultipartBody
	case len(body) > 0 || e.Body.Template != "":
		e.Body.Type = JSONBody
	}
	return e.check()
}

func (e *Endpoint) names() Names {
	names := Names{}
	for _, p := range e.Parameters {
		names[p.Name] = 1
	}
	return names
}

func (e *Endpoint) settleParameter(p *Parameter, inPath, inTemplate []string) {
	switch {
	case p.In != "":
	case slices.Contains(inPath, p.WireName()):
		p.In = InPath
	case slices.Contains(inTemplate, p.Name):
		p.In = InBody
	case e.Body.Template != "" || e.Body.Type == "" && (e.isSafe() || e.Method == http.MethodDelete):
		p.In = InQuery
	default:
		p.In = InBody
	}
	if p.Required = p.Required || p.In == InPath; p.Wire == p.Name {
		p.Wire = ""
	}
	if p.Schema == "" {
		p.Type = cmp.Or(p.Type, String)
	} else if gjson.Valid(string(p.Schema)) {
		p.Type = ""
		if compact := gjson.Get(string(p.Schema), "@ugly").Raw; len(compact) < len(p.Schema) { // or else imports could share none
			p.Schema = yamlfile.JSON(compact)
		}
	}
}

// liftQuery turns each key={name} in the path's query into a parameter.
func (e *Endpoint) liftQuery() {
	path, query, _ := strings.Cut(e.Path, "?")
	var fixed []string
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		wire, err := url.QueryUnescape(key)
		name := strings.Trim(value, "{}")
		if err != nil || value != "{"+name+"}" {
			fixed = append(fixed, pair)
			continue
		}
		at := slices.IndexFunc(e.Parameters, func(p Parameter) bool { return p.Name == name })
		if at < 0 {
			at, e.Parameters = len(e.Parameters), append(e.Parameters, Parameter{Name: name, Required: true})
		}
		e.Parameters[at].In, e.Parameters[at].Wire = InQuery, wire
	}
	if e.Path, query = path, strings.Join(fixed, "&"); query != "" {
		e.Path += "?" + query
	}
}
