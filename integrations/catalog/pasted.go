package catalog

import (
	"regexp"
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
