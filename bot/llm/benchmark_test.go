package llm_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"errand/bot/llm"
	"errand/bot/llm/llmfake"
)

// BenchmarkExchange is one streamed request of a typical turn over loopback.
// The server replays a recorded answer, and its time is included.
func BenchmarkExchange(b *testing.B) {
	prompt := asking("What is the status of ticket 7?")
	prompt.System = strings.Repeat("Answer briefly. ", 125)
	for i := range 29 {
		schema := fmt.Appendf(nil, `{"type":"object","properties":{"id":{"type":"string","description":%q}}}`, strings.Repeat("An id. ", 50))
		prompt.Tools = append(prompt.Tools, llm.Tool{Name: fmt.Sprint("tool_", i), Description: strings.Repeat("Does it. ", 15), Schema: schema})
	}
	for _, api := range llmfake.APIs {
		b.Run(string(api), func(b *testing.B) {
			fake := llmfake.Start(b, llmfake.Sequence(llmfake.Say("The ticket is still open.")))
			var record sync.Once
			var recorded bytes.Buffer
			model := adapters[api](serve(b, func(w http.ResponseWriter, r *http.Request) {
				record.Do(func() {
					forward, _ := http.NewRequest(r.Method, strings.TrimSuffix(fake.URL, "/v1")+r.URL.Path, r.Body)
					forward.Header = r.Header
					if response, err := http.DefaultClient.Do(forward); err == nil {
						defer response.Body.Close()
						_, _ = recorded.ReadFrom(response.Body)
					}
				})
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = w.Write(recorded.Bytes())
			}))
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range model.Stream(b.Context(), prompt) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
