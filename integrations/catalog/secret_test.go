package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLooksSecret(t *testing.T) {
	for line, want := range map[string]bool{
		"API_KEY=abc": true, "apiKey=abc": true, "X-Auth-Token=abc": true, "Authorization=Bearer abc": true, "DB_PASS=1234": true, "TOKEN_2=abc": true,
		"SECRET_KEY_BASE=0123456789abcdef": true, "DATABASE=postgres://ana:pw@db/x": true, "HEADERS=X: Bearer abc": true,
		"MAX_TOKENS=1000": false, "USE_AUTH=true": false, "KEY_FILE=/data": false, "KEYBOARD=de": false, "BYPASS=all": false, "X-Tenant=emea": false,
	} {
		name, value, _ := strings.Cut(line, "=")
		assert.Equal(t, want, LooksSecret(name, value), line)
	}
}
