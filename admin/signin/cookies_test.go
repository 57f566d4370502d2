package signin

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhenARequestIsSecure(t *testing.T) {
	const public = "https://errand.example.com"
	for name, c := range map[string]struct {
		arrival
		public string
		want   bool
	}{
		"by TLS":                          {arrival{tls: true, host: "10.0.0.5"}, "http://10.0.0.5", true},
		"the first proxy says so":         {arrival{host: "errand:8080", forwardedProto: "HTTPS, http"}, "http://errand:8080", true},
		"at the public host":              {arrival{port: "8080", host: "Errand.example.com:443"}, public, true},
		"a proxy rewrote the public host": {arrival{port: "8080", host: "errand:8080", forwardedHost: "errand.example.com"}, public, true},
		"a proxy on the same port":        {arrival{port: "8080", host: "errand.example.com:8080", forwardedFor: "10.0.0.9"}, public + ":8080", true},
		"at a private address":            {arrival{port: "8080", host: "10.0.0.5:8080"}, public, false},
		"at another port of the host":     {arrival{port: "8080", host: "errand.example.com:8080"}, public, false},
		"https before the plain port":     {arrival{port: "8080", host: "10.0.0.5:8080"}, "https://10.0.0.5:8080", false},
		"the public address is plain":     {arrival{port: "8080", host: "errand.example.com"}, "http://errand.example.com", false},
	} {
		assert.Equal(t, c.want, c.secure(c.public), name)
	}
}
