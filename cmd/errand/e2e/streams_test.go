package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
)

func residentMB(b *testing.B, p *harness.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ID()))
	if err != nil {
		b.Skip("needs Linux, to read a process's memory")
	}
	kb, err := strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	require.NoError(b, err)
	return kb * 1024 / 1e6
}

// BenchmarkOpenChatStreams has a fresh server follow 2,000 conversations, and reports what its memory grew by.
func BenchmarkOpenChatStreams(b *testing.B) {
	const people, each = 100, 20
	var file strings.Builder
	for n := range people {
		fmt.Fprintf(&file, "\n  - {email: p%d@example.com, groups: [support]}", n)
	}
	o, chats := harness.New(b, "ERRAND_RATE_LIMIT=0").Open("people:"+file.String()), map[string]*harness.Browser{}
	for n := range people {
		browser := o.BrowserOf(fmt.Sprintf("p%d@example.com", n))
		for range each {
			chats[strings.TrimSuffix(strings.TrimPrefix(browser.Open(o.URL+"/chat").Press("Send", "text", "Hello").URL, o.URL), "#end")] = browser
		}
	}
	o.Settle()
	for b.Loop() {
		o.Restart()
		before := residentMB(b, o.Server)
		for chat, browser := range chats {
			for events := browser.Stream(o.Server.URL + chat + "/events"); !strings.Contains(events.Text(), "You said: Hello"); {
				require.True(b, events.Scan())
			}
		}
		b.ReportMetric(before, "MB-before")
		b.ReportMetric(residentMB(b, o.Server)-before, "MB-more")
	}
}
