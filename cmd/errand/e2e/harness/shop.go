package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Shop is a REST API whose routes a test adds. It remembers each request.
type Shop struct {
	*http.ServeMux
	URL string

	mu   sync.Mutex
	seen []string
}

// AddShop starts one that the processes to come may reach.
func (o *Office) AddShop() *Shop {
	s := &Shop{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.seen = append(s.seen, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	o.t.Cleanup(server.Close)
	s.URL = server.URL
	o.Allow(server.Listener.Addr().String())
	return s
}

// Take returns the requests since it was last called, as "METHOD /path".
func (s *Shop) Take() (seen []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen, s.seen = s.seen, nil
	return seen
}

// Fill puts its address in place of each SHOP.
func (s *Shop) Fill(text string) string { return strings.ReplaceAll(text, "SHOP", s.URL) }

// Reply answers with JSON, in which each %q takes a text.
func Reply(w http.ResponseWriter, status int, format string, texts ...string) {
	quoted := make([]any, len(texts))
	for i, text := range texts {
		quoted[i], _ = json.Marshal(text)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, fmt.Sprintf(strings.ReplaceAll(format, "%q", "%s"), quoted...))
}
