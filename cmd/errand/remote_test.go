package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATokenTravelsOnlyEncryptedOrToLoopback(t *testing.T) {
	for typed, want := range map[string]string{
		"https://errand.example.com/": "https://errand.example.com", "HTTPS://Errand.example.com:8443/api/v1/": "https://errand.example.com:8443",
		"http://LOCALHOST:8080": "http://localhost:8080", "http://127.0.0.2": "http://127.0.0.2", "http://[::1]:80": "http://[::1]:80",
	} {
		server, err := newRemote(typed, " secret\r\n")
		assert.NoError(t, err)
		assert.Equal(t, remote{want, "secret"}, server)
	}
	for want, addresses := range map[string][]string{
		"unencrypted":    {"http://errand.example.com", "http://10.0.0.1", "http://localhost.example.com", "http://127.0.0.1.example.com", "http://0.0.0.0"},
		"cannot be used": {"", "errand.example.com", "localhost:8080", "ftp://localhost", "http://localhost@example.com", "https://ana:hunter@example.com", "https://example.com/people"},
	} {
		for _, typed := range addresses {
			_, err := newRemote(typed, "secret")
			assert.ErrorContains(t, err, want, typed)
			assert.NotContains(t, err.Error(), "hunter")
		}
	}
}

func TestOnlyErrandsOwnAnswerIsTaken(t *testing.T) {
	for want, handler := range map[string]http.Handler{
		"redirects to /elsewhere": http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect),
		"status 404":              http.NotFoundHandler(),
		"status 200":              http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") }),
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/api/v1/export", r.URL.Path)
			handler.ServeHTTP(w, r)
		}))
		assert.ErrorContains(t, remote{server.URL, "secret"}.export(t.Context(), io.Discard), want)
		server.Close()
	}
}
