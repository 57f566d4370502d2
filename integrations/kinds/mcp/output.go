package mcp

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"errand/integrations/kind"
)

// messageLines passes on the lines of a program's output that can be messages.
// It keeps nothing of other lines, and at most limit bytes of any.
type messageLines struct {
	to    io.Writer
	limit int
	// onHugeAnswer is called when an answer passes the limit. Its id may
	// only come at its end, so it is not known which call waits for it.
	onHugeAnswer  func()
	sawHugeAnswer bool

	line     []byte
	skipping bool
}

var opensAnswer = regexp.MustCompile(`^\{[^{\[]{0,200}"(result|error)"\s*:`)

// Write never fails, so that the program is not stalled or killed by its own output.
func (m *messageLines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		ends := part[len(part)-1] == '\n'
		if !m.skipping {
			m.collect(part)
		}
		if ends {
			if len(m.line) > 0 {
				_, _ = m.to.Write(m.line) // fails once nobody listens
			}
			m.line, m.skipping = nil, false
		}
	}
	return len(p), nil
}

func (m *messageLines) collect(part []byte) {
	if len(m.line) == 0 {
		if part = bytes.TrimLeft(part, " \t\r"); len(part) == 0 {
			return
		}
		if m.skipping = part[0] != '{'; m.skipping {
			return
		}
	}
	if m.line = append(m.line, part...); len(m.line) <= m.limit {
		return
	}
	if !m.sawHugeAnswer && opensAnswer.Match(m.line[:min(len(m.line), 256)]) {
		m.sawHugeAnswer = true
		m.onHugeAnswer()
	}
	m.line, m.skipping = nil, true
}

const tailBytes = 1500

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.kept)+len(p) > tailBytes
	t.kept = append(t.kept, p[max(0, len(p)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

// String starts at a whole word, as half of a secret would escape the masking.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	words := strings.Fields(kind.Clean(string(t.kept)))
	if t.cut && len(words) > 0 {
		words[0] = "…"
	}
	return strings.Join(words, " ")
}
