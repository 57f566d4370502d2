package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
)

func TestATokenIsShownOnceAndEndsWhenItShould(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		ana := o.Open().BrowserOf("ana@example.com")
		page := ana.Open(o.URL + "/profile/tokens")
		assert.Contains(t, page.Press("Make the token", "name", " ").Text, "needs a name")
		secret := regexp.MustCompile(`errand_[A-Z2-7]+`).FindString(page.Press("Make the token", "name", "Reports").Text)
		assert.Contains(t, ana.Open(page.URL).Within("Reports").Text, "Never used")

		reader := o.Client(secret)
		listed := reader.Must("GET /tokens")
		assert.Equal(t, `["read"]`, listed.Get("items.0.scopes"))
		assert.Equal(t, "api.lacks_scope", reader.Do("DELETE /tokens/"+listed.Get("items.0.id")).Get("code"))
		assert.Equal(t, http.StatusNotFound, o.ClientOf("ben@example.com").Do("DELETE /tokens/"+listed.Get("items.0.id")).Status)
		page = ana.Open(page.URL)
		assert.Contains(t, page.Text, "Last used just now")
		assert.NotContains(t, page.Body+listed.Body+o.Log()+o.Run("audit", "list", "--json")+strings.Join(o.Column("SELECT id || hash FROM tokens"), ""), secret[len("errand_"):])

		for _, end := range []func(){
			func() { o.BrowserOf("olga@example.com").Open(o.URL + "/people").Follow("Ana").Press("Revoke") },
			func() { o.Exec("UPDATE tokens SET expires_at = 1") },
			func() { o.Apply("people: [{email: ana@example.com, active: false}]") },
		} {
			client := o.ClientOf("ana@example.com")
			client.Must("GET /tokens")
			end()
			assert.Equal(t, http.StatusUnauthorized, client.Do("GET /tokens").Status)
		}
		assert.Contains(t, o.Try("", "token", "--as", "ben@example.com", "--scopes", "all").Stderr, "read, write and chat")
	})
}
