package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/models"
)

func TestSecretsLeaveAddressesAndCommands(t *testing.T) {
	const token = "NjQ0ZmEzYjctOWE3Yy00ZDM1LWJkMzAtYQ=="
	type found = map[string]string
	// A command's words are joined by "|".
	for typed, want := range map[string]struct {
		address string
		secrets found
	}{
		"https://a.test/mcp?api_key=k%2B1&team=7":           {"https://a.test/mcp?team=7", found{"api_key": "k+1"}},
		"https://a.test/?sig=1&code=" + token:               {"https://a.test/?sig=1", found{"code": token}},
		"https://a.test/s/" + token + "/mcp":                {"https://a.test/s/{secret2}/mcp", found{"secret2": token}},
		"https://a.test/{secret2}/" + token:                 {"https://a.test/{secret2}/{secret3}", found{"secret3": token}},
		"https://a.test/mcp?max_tokens=9&auth=true&key={k}": {},
		"https://a.test/0b9f3c1e-7d52-4a8b-9c60-2f1e8d7a6b": {},

		"x|--api-key|k3y|--port|80":              {"x|--api-key|{secret2}|--port|80", found{"secret2": "k3y"}},
		"x|--token|" + token:                     {"x|--token|{secret2}", found{"secret2": token}},
		"x|--token=a&b=c":                        {"x|--token={secret1}", found{"secret1": "a&b=c"}},
		"x|-e|DB_PASS=k3y|--env=TOKEN=k4y":       {"x|-e|DB_PASS={secret2}|--env=TOKEN={secret3}", found{"secret2": "k3y", "secret3": "k4y"}},
		"x|--dsn|postgres://ana:p@ss@db/x":       {"x|--dsn|postgres://ana:{secret2}@db/x", found{"secret2": "p@ss"}},
		"x|https://u:pw@a.test/?a=1&key=k3y&b=2": {"x|https://u:{secret1}@a.test/?a=1&key={secret2}&b=2", found{"secret1": "pw", "secret2": "k3y"}},
		"x|--header|Authorization: Bearer k3y":   {"x|--header|Authorization: Bearer {secret2}", found{"secret2": "k3y"}},
		"x|Server=db;User Id=sa; Pwd='a;b';A=1":  {"x|Server=db;User Id=sa; Pwd={secret1};A=1", found{"secret1": "'a;b'"}},
		"x|--db=Password=k3y;Server=db":          {"x|--db=Password={secret1};Server=db", found{"secret1": "k3y"}},
		"x|--key|new|--token|{secret2}":          {"x|--key|{secret3}|--token|{secret2}", found{"secret3": "new"}},

		"x|--token-file|/run/secrets/service-token|--auth|true|--key|--verbose|--max-tokens=9|https://a.test:8/@b": {},
	} {
		c := models.Connection{URL: typed}
		if strings.Contains(typed, "|") {
			c = models.Connection{Command: strings.Split(typed, "|")}
		}
		if want.secrets == nil {
			want.address, want.secrets = typed, found{}
		}
		assert.Equal(t, want.secrets, extractSecrets(&c, nil), typed)
		assert.Empty(t, extractSecrets(&c, nil), "once is enough: "+typed)
		assert.Equal(t, want.address, c.URL+strings.Join(c.Command, "|"))
		assert.Len(t, c.Parameters, len(want.secrets), typed)
	}
}
