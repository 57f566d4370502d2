// Package curl turns a pasted curl command into an endpoint. Its values become examples, and its secrets are taken out.
package curl

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/rest"
	"errand/locales"
)

// MaxBytes is the longest command.
const MaxBytes = 256 << 10

// Request is what a command asks for.
type Request struct {
	// Endpoint is settled, and its path follows Origin. Its secret headers hold their values.
	Endpoint rest.Endpoint
	Origin   string
	// Auth is how it signs in. Username and Secret are an account's, and empty where the command has a stand-in such as $TOKEN.
	Auth             rest.Auth
	Username, Secret string
	// Notes say what was left out.
	Notes []locales.Text

	names rest.Names
}

// Parse reads a command for bash, cmd or PowerShell. Its errors quote no value, which may be a secret.
func Parse(pasted string) (*Request, error) {
	if len(pasted) > MaxBytes {
		return nil, locales.E("curl.too_long", "Limit", MaxBytes>>10)
	}
	arguments, err := words(strings.ToValidUTF8(pasted, "\uFFFD"))
	if err != nil {
		return nil, err
	}
	c, err := readOptions(arguments)
	if err != nil {
		return nil, err
	}
	address, err := c.address()
	if err != nil {
		return nil, err
	}
	r := &Request{Origin: address.Scheme + "://" + address.Host, Auth: rest.Auth{Type: rest.NoAuth}, names: rest.Names{}}
	if c.get {
		c.query, c.data = append(c.query, c.data...), nil
	}
	e := &r.Endpoint
	if e.Method = cmp.Or(c.method, http.MethodGet); c.method == "" && (c.data != nil || c.parts != nil || c.dataFile) {
		e.Method = http.MethodPost
	}
	if password, _ := address.User.Password(); address.User != nil {
		r.signInAs(address.User.Username() + ":" + password)
	}
	if c.user != nil {
		r.signInAs(*c.user)
	}
	contentType := r.readHeaders(c.headers)
	if r.Username != "" && r.Secret == "" {
		r.Notes = append(r.Notes, locales.T("curl.no_password"))
	}
	r.readPath(address)
	r.readFields(strings.Join(append([]string{address.RawQuery}, c.query...), "&"), rest.InQuery)
	if err := r.readBody(c, contentType); err != nil {
		return nil, err
	}
	if c.unsupported != nil {
		r.Notes = append(r.Notes, locales.T("curl.ignored", "Options", strings.Join(c.unsupported, ", ")))
	}
	e.Name = rest.NameFor(e.Method, e.Path)
	if err := e.Settle(); err != nil {
		return nil, err
	}
	return r, nil
}

// Under returns the endpoint for an integration: its path follows the base address, or else is a whole address.
func (r *Request) Under(baseURL string) rest.Endpoint {
	e := r.Endpoint
	e.Path = r.Origin + e.Path
	if below, ok := strings.CutPrefix(e.Path, strings.TrimRight(baseURL, "/")); ok && baseURL != "" && (below == "" || below[0] == '/') {
		e.Path = cmp.Or(below, "/")
	}
	return e
}

func (c *command) address() (*url.URL, error) {
	if len(c.addresses) == 0 {
		return nil, locales.E("curl.no_address")
	} else if len(c.addresses) > 1 {
		return nil, locales.E("curl.many_addresses")
	}
	text := strings.TrimSpace(c.addresses[0])
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || strings.ContainsAny(address.Host, "$<>") {
		return nil, locales.E("curl.bad_address")
	}
	return address, nil
}

var (
	// As documentation marks a value to fill in: {id}, {{id}}, :id, <id>, $ID and ${ID}.
	marked   = regexp.MustCompile(`^(?:\$?\{+([\w.-]+)\}+|[:$]([A-Za-z_]\w*)|<([\w -]+)>)(\.\w+)?$`)
	recordID = regexp.MustCompile(`^(?:\d+|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})$`)
	keyLike  = regexp.MustCompile(`^[\w:=-]{24,}$`)
)

// readPath makes a parameter of each segment that is marked, an id or a key.
func (r *Request) readPath(address *url.URL) {
	segments := strings.Split(strings.TrimLeft(cmp.Or(address.RawPath, address.EscapedPath()), "/"), "/")
	for i, escaped := range segments {
		segment, _ := url.PathUnescape(escaped) // the address was parsed
		p, name, ending := rest.Parameter{In: rest.InPath}, "", ""
		switch match := marked.FindStringSubmatch(segment); {
		case match != nil:
			name, ending = match[1]+match[2]+match[3], match[4]
		case recordID.MatchString(segment) && i > 0 && !slices.Contains([]string{"api", "rest"}, segments[i-1]):
			name, p.Example = strings.TrimSuffix(rest.SnakeCase(segments[i-1]), "s")+"_id", segment
		case keyLike.MatchString(segment) && segment != strings.ToLower(segment) && strings.ContainsAny(segment, "0123456789"):
			name = "key"
			r.Notes = append(r.Notes, locales.T("curl.secret_dropped", "Name", name))
		default:
			continue
		}
		p.Name = r.names.Take(rest.ArgumentName(name))
		segments[i], r.Endpoint.Parameters = "{"+p.Name+"}"+ending, append(r.Endpoint.Parameters, p)
	}
	r.Endpoint.Path = "/" + strings.Join(segments, "/")
}
