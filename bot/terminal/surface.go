// Package terminal is the surface of "errand chat".
package terminal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/approvals"
	"errand/bot/message"
	"errand/bot/surface"
	"errand/locales"
	"errand/models"
)

// Screen prints messages.
type Screen struct {
	Out  io.Writer
	Lang locales.Lang
	// Live shows answers as they grow, which suits a person and not a pipe.
	Live bool

	mu sync.Mutex
	// shown holds the present form of each post since the last input.
	shown map[string]message.Message
	// printed holds what each card's Confirm stood for when it was last printed.
	printed map[models.ID]approvals.Ref
	// midLine is set while streamed text has not ended its line.
	midLine bool
}

// Split keeps a message whole.
func (s *Screen) Split(m message.Message) []message.Message { return []message.Message{m} }

// Send prints a message.
func (s *Screen) Send(_ context.Context, _ surface.Address, key string, part message.Message) (surface.Ref, error) {
	return surface.Ref(key), s.print(key, part, render(part, s.Lang))
}

// Update prints how a card ended, as its first form may have scrolled away.
func (s *Screen) Update(_ context.Context, _ surface.Ref, key string, part message.Message) error {
	if confirms(part) != "" { // it was edited elsewhere
		return s.print(key, part, render(part, s.Lang))
	}
	last := part.Status[max(len(part.Status)-1, 0):]
	if len(last) == 0 || last[0].Tone == message.Pending {
		return s.print(key, part, "")
	}
	undo := slices.DeleteFunc(slices.Clone(part.Buttons), func(b message.Button) bool { return b.Action != message.Undo })
	return s.print(key, part, render(message.Message{Status: []message.Status{{Tone: last[0].Tone, Text: part.Title + ": " + last[0].Text}}, Footer: part.Footer, Buttons: undo}, s.Lang))
}

func confirms(m message.Message) approvals.Ref {
	for _, button := range m.Buttons {
		if button.Action == message.Confirm {
			return approvals.Ref(button.ID)
		}
	}
	return ""
}

// refOf names a call as this screen has shown it, so that an unseen edit is never confirmed.
func (s *Screen) refOf(call models.ID) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(string(s.printed[call]), string(call))
}

// Find reports nothing, as what an earlier process printed is not on this screen.
func (s *Screen) Find(context.Context, surface.Address, string, time.Time) (surface.Ref, bool, error) {
	return "", false, nil
}

// Whisper prints a refusal.
func (s *Screen) Whisper(_ context.Context, _ surface.Address, text string) error {
	note := message.Message{Status: []message.Status{{Tone: message.Bad, Text: text}}}
	return s.print(text, note, render(note, s.Lang))
}

func (s *Screen) print(key string, m message.Message, text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown == nil {
		s.shown, s.printed = map[string]message.Message{}, map[models.ID]approvals.Ref{}
	}
	if ref := confirms(m); ref != "" {
		s.printed[ref.ID()] = ref
	}
	if s.shown[key] = m; s.midLine {
		s.midLine, text = false, "\n"+text
	} else if text == "" {
		return nil
	}
	if _, err := fmt.Fprintln(s.Out, Printable(text)); err != nil {
		return fmt.Errorf("%w: %w", surface.ErrUndeliverable, err)
	}
	return nil
}

// Stream shows an answer as it grows.
func (s *Screen) Stream(surface.Address, time.Time) surface.Stream { return &stream{screen: s} }

type stream struct {
	screen  *Screen
	written strings.Builder
}

func (w *stream) Write(delta string) {
	if s := w.screen; s.Live {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.written.WriteString(delta)
		s.midLine = true
		fmt.Fprint(s.Out, Printable(delta))
	}
}

func (w *stream) Working(line string) {
	if w.screen.Live && line != "" {
		_ = w.screen.print("", message.Message{}, "… "+line) // the answer reports a broken screen
	}
}

func (w *stream) Finish(_ context.Context, key string, part message.Message) (surface.Ref, bool, error) {
	if w.written.Len() == 0 || strings.TrimSpace(w.written.String()) != part.Markdown {
		return "", false, nil
	}
	part.Markdown = ""
	return surface.Ref(key), true, w.screen.print(key, part, render(part, w.screen.Lang))
}

func (w *stream) Abandon() {}
