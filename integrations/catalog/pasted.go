package catalog

import (
	"cmp"
	"net/url"
	"path"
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

var codeFence = regexp.MustCompile("^\uFEFF?\\s*(```\\w*)?|(```)?\\s*$")

// ReadPasted reads an mcpServers block, also with comments, without its outer parts, or as VS Code writes it.
func ReadPasted(text string) (servers []Pasted, err error) {
	const longest, mostBrackets = 100_000, 2000
	if len(text) > longest || strings.Count(text, "[")+strings.Count(text, "{") > mostBrackets {
		return nil, locales.E("rule.too_long", "Field", "JSON", "Limit", longest)
	}
	// A web page indents with spaces that JSON does not know.
	if text = codeFence.ReplaceAllString(strings.ReplaceAll(text, "\u00A0", " "), ""); !strings.Contains(text, `"`) {
		text = strings.NewReplacer("“", `"`, "”", `"`).Replace(text)
	}
	if start := strings.TrimSpace(text); start == "" || start[0] == '"' {
		text = "{" + text + "\n}"
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, locales.E("catalog.bad_json", "Cause", strings.TrimPrefix(strings.SplitN(err.Error(), ": ", 3)[1], "hujson: "))
	}
	block := gjson.ParseBytes(standard)
	for _, key := range []string{"mcp", "mcpServers", "servers", "context_servers"} {
		inner := member(block, key)
		if _, isServer := readServer(key, inner); inner.IsObject() && !isServer {
			block = inner
		}
	}
	if server, ok := readServer("", block); ok {
		return []Pasted{server}, nil
	}
	for name, value := range block.ForEach {
		if server, ok := readServer(name.Str, value); ok {
			servers = append(servers, server)
		}
	}
	if len(servers) == 0 {
		return nil, locales.E("catalog.no_server_in_json")
	}
	return servers, nil
}

// PickPasted returns the only server in a text, or else the one with a title. A refusal names the field "json" or "server".
func PickPasted(text, title string) (Pasted, error) {
	servers, err := ReadPasted(text)
	chosen := slices.IndexFunc(servers, func(s Pasted) bool { return len(servers) == 1 || s.Title == title })
	if err != nil {
		return Pasted{}, Blame("json", err)
	} else if chosen < 0 {
		return Pasted{}, Blame("server", locales.E("wizard.pick_server"))
	}
	return servers[chosen], nil
}

// Shape gives a new integration the server's connection, and its title or else its host.
func (p Pasted) Shape(i *models.Integration) {
	i.Title, i.Connection = cmp.Or(p.Title, TitleFor(p.Connection)), p.Connection
}

// TitleFor names a connection that nobody has given a title.
func TitleFor(c models.Connection) string {
	if len(c.Command) > 0 {
		return path.Base(c.Command[0])
	}
	if address, err := url.Parse(c.URL); err == nil && address.Host != "" {
		return address.Host
	}
	return "MCP"
}
