package catalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"errand/locales"
	"errand/models"
)

// Pasted is one server from another client's settings.
type Pasted struct {
	Title      string
	Connection models.Connection
	// Key and Values are the credentials in it, which belong in an account and not with the integration.
	Key    string
	Values map[string]string
}

type pastedServer struct {
	URL, ServerURL, HTTPURL string
	Command                 string
	Args                    []string
	Env, Headers            map[string]json.RawMessage
}

var (
	codeFence   = regexp.MustCompile("^\uFEFF?\\s*(```\\w*)?|(```)?\\s*$")
	placeholder = regexp.MustCompile(`(?i)^$|[<{$]|your|xxx|\.\.\.|…`)
)

// ReadPasted reads an mcpServers block, also with comments, without its outer parts, or as VS Code writes it.
func ReadPasted(text string) (servers []Pasted, err error) {
	const longest, mostBrackets = 100_000, 2000
	if len(text) > longest || strings.Count(text, "[")+strings.Count(text, "{") > mostBrackets {
		return nil, locales.E("rule.too_long", "Field", "JSON", "Limit", longest)
	}
	if text = codeFence.ReplaceAllString(text, ""); !strings.Contains(text, `"`) {
		text = strings.NewReplacer("“", `"`, "”", `"`).Replace(text)
	}
	if strings.HasPrefix(strings.TrimSpace(text), `"`) {
		text = "{" + text + "\n}"
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, locales.E("catalog.bad_json", "Cause", strings.TrimPrefix(strings.SplitN(err.Error(), ": ", 3)[1], "hujson: "))
	}
	block := gjson.ParseBytes(standard)
	for _, key := range []string{"mcp", "mcpServers", "servers"} {
		if inner := block.Get(key); inner.IsObject() {
			block = inner
		}
	}
	if server, ok := readServer("", block.Raw); ok {
		return []Pasted{server}, nil
	}
	for name, value := range block.ForEach {
		if server, ok := readServer(name.Str, value.Raw); ok {
			servers = append(servers, server)
		}
	}
	if len(servers) == 0 {
		return nil, locales.E("catalog.no_server_in_json")
	}
	return servers, nil
}

func readServer(title, text string) (p Pasted, ok bool) {
	var s pastedServer
	if json.Unmarshal([]byte(text), &s) != nil {
		return p, false
	}
	p = Pasted{Title: title, Values: map[string]string{}}
	c := &p.Connection
	c.Auth.Type, c.URL = models.NoAuth, cmp.Or(s.URL, s.ServerURL, s.HTTPURL)
	// mcp-remote is a bridge for clients that cannot reach an address by themselves.
	if at := slices.IndexFunc(s.Args, func(arg string) bool { return strings.HasPrefix(arg, "mcp-remote") }); at >= 0 && at+1 < len(s.Args) && isWebAddress(s.Args[at+1]) {
		c.URL = s.Args[at+1]
	}
	if c.URL == "" && s.Command != "" {
		c.Command = append([]string{s.Command}, s.Args...)
		p.add(s.Env, models.InEnv)
	} else {
		p.add(s.Headers, models.InHeader)
	}
	return p, c.URL != "" || s.Command != ""
}

func (p *Pasted) add(values map[string]json.RawMessage, in models.Place) {
	c := &p.Connection
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := gjson.ParseBytes(values[name]).String()
		parameter := models.Parameter{Name: name, In: in, Type: models.TextParameter, From: models.FromAccount, Secret: true}
		switch secret := LooksSecret(name, value); {
		case in == models.InHeader && secret && c.Auth.Type == models.NoAuth:
			c.Auth = models.Auth{Type: models.TokenAuth, Header: name}
			if prefix, key, has := strings.Cut(value, " "); has && http.CanonicalHeaderKey(name) == "Authorization" {
				c.Auth.Prefix, value = prefix, key
			}
			if !placeholder.MatchString(value) {
				p.Key = value
			}
			continue
		case !secret:
			parameter.From, parameter.Secret, parameter.Value = models.FromIntegration, false, value
		case !placeholder.MatchString(value):
			p.Values[name] = value
		}
		c.Parameters = append(c.Parameters, parameter)
	}
}
