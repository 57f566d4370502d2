package oauth_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"errand/integrations/oauth"
)

var challenges = map[string]oauth.Challenge{
	``:       {},
	`Bearer`: {},
	`Bearer error="invalid_token", scope="a b", resource_metadata="https://x.example/m?a=1,2"`: {
		Error: "invalid_token", Scope: "a b", ResourceMetadata: "https://x.example/m?a=1,2",
	},
	`bEaReR SCOPE = read,resource_metadata=https://x.example/m?a=1`:   {Scope: "read", ResourceMetadata: "https://x.example/m?a=1"},
	`Basic realm="x", scope="no", Bearer scope="yes", DPoP error="x"`: {Scope: "yes"},
	`Negotiate YWJj==, Bearer scope="yes"`:                            {Scope: "yes"},
	`Bearer error_description="use \"scope=no\", ok", scope="y\es"`:   {Scope: "yes"},
	`Basic realm="Bearer scope=no"`:                                   {},
	`Bearer scope="first", scope="second"`:                            {Scope: "first"},
	`Bearer scope=, error=x`:                                          {Error: "x"},
	"Basic realm=x\nBearer realm=x\nscope=read":                       {Scope: "read"},
}

func TestParseChallenge(t *testing.T) {
	for headers, want := range challenges {
		assert.Equal(t, want, oauth.ParseChallenge(strings.Split(headers, "\n")), headers)
	}
}

func FuzzParseChallenge(f *testing.F) {
	for headers := range challenges {
		f.Add(headers)
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(strings.ToLower(text), "bearer") {
			assert.Zero(t, oauth.ParseChallenge([]string{text}))
		}
		assert.Equal(t, "first", oauth.ParseChallenge([]string{`Bearer scope="first"`, text}).Scope)
		if utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
			quoted := `"` + escape(text) + `"`
			assert.Equal(t, oauth.Challenge{Scope: text}, oauth.ParseChallenge([]string{"Bearer realm=" + quoted + ", scope=" + quoted}))
		}
	})
}
