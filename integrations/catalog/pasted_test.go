package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/locales"
	"errand/models"
)

// summary writes a server on one line. What belongs to an account is in angle brackets.
func summary(p Pasted) string {
	line := p.Title + " " + p.Connection.Address()
	if auth := p.Connection.Auth; auth.Type != models.NoAuth {
		line += fmt.Sprintf(" %s:%s<%s>", auth.Header, auth.Prefix, p.Key)
	}
	for _, parameter := range p.Connection.Parameters {
		if parameter.From == models.FromAccount && parameter.Secret {
			parameter.Value += "<" + p.Values[parameter.Name] + ">"
		}
		line += fmt.Sprintf(" %s %s=%s", parameter.In, parameter.Name, parameter.Value)
	}
	return line
}

const wiki = "wiki https://w.test/mcp"

var pastes = map[string]struct{ text, want string }{
	"Claude Desktop": {
		`{"globalShortcut": "", "mcpServers": {
			"files": {"command": "npx", "args": ["-y", "files", "C:\\My Files"]},
			"git": {"command": "docker", "args": ["run", "-e", "GIT_TOKEN"], "env": {"GIT_TOKEN": "k3y", "API_KEY": "<YOUR_KEY>", "MAX_TOKENS": "1000"}}}}`,
		`files ["npx","-y","files","C:\\My Files"] | git ["docker","run","-e","GIT_TOKEN"] env API_KEY=<> env GIT_TOKEN=<k3y> env MAX_TOKENS=1000`,
	},
	"a bridge": {
		`{"mcpServers": {"wiki": {"command": "npx", "args": ["-y", "mcp-remote@latest", "--transport", "http-only", "https://w.test/mcp", "--header", "Authorization:${AUTH}"], "env": {"AUTH": "Bearer k3y"}}}}`,
		wiki + " Authorization:Bearer<k3y>",
	},
	"Cursor": {
		`{"mcpServers": {"wiki": {"url": "https://w.test/mcp", "headers": {"Authorization": "Bearer ${env:KEY}", "X-Tenant": "emea", "content-type": "application/json"}}}}`,
		wiki + " Authorization:Bearer<> header X-Tenant=emea",
	},
	"a whole line as the command": {`{"a": {"command": "npx -y server 'My Files' C:\\x"}}`, `a ["npx","-y","server","My Files","C:\\x"]`},
	"a path with a space":         {`{"a": {"command": "C:\\Program Files\\node.exe"}}`, `a ["C:\\Program Files\\node.exe"]`},
	"VS Code's mcp.json": {
		`{ // asked at first start
			"inputs": [{"type": "promptString", "id": "key", "password": true}],
			"servers": {"wiki": {"type": "http", "url": "https://w.test/mcp", "headers": {"X-Api-Key": "${input:key}"},},}}`,
		wiki + " X-Api-Key:<>",
	},
	"VS Code's settings.json":  {`{"editor.fontSize": 14, "mcp": {"servers": {"wiki": {"url": "https://w.test/mcp"}}}}`, wiki},
	"other keys and spellings": {`{"MCPServers": {"wiki": {"serverURL": " https://w.test/mcp "}}}`, wiki},
	"values without quotes":    {`{"a": {"command": "x", "args": ["--port", 8080], "env": {"ID": 9007199254740993, "DEBUG": true}}}`, `a ["x","--port","8080"] env DEBUG=true env ID=9007199254740993`},
	"a key inside a value":     {`{"a": {"command": "x", "env": {"HEADERS": "{\"Authorization\": \"Bearer k3y\"}"}}}`, `a ["x"] env HEADERS=<{"Authorization": "Bearer k3y"}>`},
	"a placeholder of words":   {`{"wiki": {"url": "https://w.test/mcp", "headers": {"Authorization": "<your token>"}}}`, wiki + " Authorization:<>"},
	"a server called servers":  {`{"mcpServers": {"servers": {"command": "x"}, "url": {"command": "y"}}}`, `servers ["x"] | url ["y"]`},
	"one entry":                {`"wiki": {"url": "https://w.test/mcp"},`, wiki},
	"no name":                  {`{"command": "/opt/db", "args": ["--token", "k3y"]}`, `db ["/opt/db","--token","{token}"] address token=<k3y>`},
	"a key in the query":       {`{"wiki": {"url": "https://w.test/mcp?api_key=k3y"}}`, wiki + " query api_key=<k3y>"},
	"a key in the path":        {`{"a": {"url": "https://w.test/NjQ0ZmEzYjctOWE3Yy00ZDM1LWJkMzAtYQ"}}`, "a https://w.test/{key} address key=<NjQ0ZmEzYjctOWE3Yy00ZDM1LWJkMzAtYQ>"},
	"keys under one name":      {`{"a": {"command": "x", "args": ["--key", "k1", "--key", "${input:key}"]}}`, `a ["x","--key","{key}","--key","{secret4}"] address key=<k1> address secret4=<>`},
	"a bridge with its key":    {`{"wiki": {"command": "npx", "args": ["mcp-remote", "https://w.test/mcp", "--header", "Authorization: Bearer k3y"]}}`, wiki + " Authorization:Bearer<k3y>"},
	"from a web page":          {"\uFEFF```json\r\n{\r\n\u00A0\u00A0“wiki”: {“url”: “https://w.test/mcp”}}\r\n```\r\n", wiki},
	"cut off":                  {"{\"mcpServers\": {\n\"wiki\": {\"url\" \"x\"", "This is not JSON (near line 2, column 16)."},
	"no server":                {`{"mcpServers": {"wiki": {"type": "http"}}}`, "This names no server."},
	"nothing":                  {" \n", "This names no server."},
	"too deep":                 {strings.Repeat("[", 5000), "“JSON” is too long."},
}

func TestReadPasted(t *testing.T) {
	for name, c := range pastes {
		servers, err := ReadPasted(c.text)
		var lines []string
		for _, server := range servers {
			lines = append(lines, summary(server))
		}
		if err != nil {
			lines = strings.SplitAfter(err.Error(), ". ")[:1]
		}
		assert.Equal(t, c.want, strings.TrimSpace(strings.Join(lines, " | ")), name)
	}
}

func FuzzReadPasted(f *testing.F) {
	for _, c := range pastes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		servers, err := ReadPasted(text)
		if len(servers) == 0 {
			require.ErrorAs(t, err, new(*locales.Error), "a fault must be readable")
		}
		for _, server := range servers {
			c := server.Connection
			require.NotEmpty(t, server.Title)
			require.NotEqual(t, c.URL == "", len(c.Command) == 0)
			extractSecrets(&c, nil)
			for _, p := range c.Parameters {
				require.False(t, p.Secret && p.Value != "", "a secret would be stored openly")
			}
		}
	})
}
