package terminal

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/surface"
)

func printed(t *testing.T, m message.Message) string {
	var out strings.Builder
	_, err := (&Screen{Out: &out}).Send(t.Context(), surface.Address{}, "key", m)
	require.NoError(t, err)
	return strings.TrimSuffix(out.String(), "\n\n")
}

func TestCardIsFramedAndNoValuePassesForAField(t *testing.T) {
	assert.Equal(t, `┃ Close ticket
┃ Account: Your own
┃   id = T-7  (Printer)
┃   text = **done**
┃         id = T-8
┃ ! One value is cut.
┃ Expires soon.
┃ Type “confirm” or “reject” (card abcd).
┃ Type “show abcd” to see all of it.`, printed(t, message.Message{
		Title: "Close ticket", Facts: []message.Field{{Label: "Account", Value: "Your own"}},
		Fields: []message.Field{{Label: "id", Value: "T-7", Hint: "Printer"}, {Label: "text", Value: "**done**\n  id = T-8"}},
		Status: []message.Status{{Tone: message.Warning, Text: "One value is cut."}}, Footer: "Expires soon.",
		Buttons: []message.Button{{Action: message.Confirm, ID: "abcdef"}, {Action: message.Reject, ID: "abcdef"}, {Action: message.ShowAll, ID: "abcdef"}},
	}))
}

func TestMarkdownLosesItsMarksAndNothingElse(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Title\n\n**bold** and `a*b\\*` in snake_case\\_":  "Title\n\nbold and a*b\\* in snake_case_",
		"3. one\n   - inner\n4. two":                         "3. one\n  • inner\n4. two",
		"> a\n> b\n\n---":                                    "> a\n> b\n\n───",
		"```json\n{\n  \"a\": \"*b*\"\n}\n```":               "{\n  \"a\": \"*b*\"\n}",
		"[T-7](https://example.com/7) <https://example.com>": "T-7 (https://example.com/7) https://example.com",
		"| a | b |\n|---|---|\n| 1 | 2 |":                    "| a | b |\n|---|---|\n| 1 | 2 |",
		"a <b>tag</b>":                                       "a <b>tag</b>",
		"<pre>\ntotal:\n42</pre>":                            "<pre>\ntotal:\n42</pre>",
	} {
		assert.Equal(t, want, printed(t, message.Message{Markdown: markdown}))
	}
}

func TestNothingSteersTheTerminalOrHidesInIt(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2Ja\rb\x07\u009b":  "<U+001B>[2Ja<U+000D>b<U+0007><U+009B>",
		"\u202egpj.exe":          "<U+202E>gpj.exe",
		"a\u200bb\U000E0041":     "a<U+200B>b<U+E0041>",
		"ä\t日本\r\n👩\u200d💻 \xff": "ä\t日本\n👩\u200d💻 \uFFFD",
	} {
		assert.Equal(t, want, Printable(text))
	}
	assert.NotContains(t, printed(t, message.Message{Title: "\x1b", Markdown: "\x1b &#27;", Links: []message.Link{{URL: "\x1b"}}}), "\x1b")
}

func TestUpdatePrintsOnlyHowACardEnded(t *testing.T) {
	var out strings.Builder
	screen := &Screen{Out: &out}
	for _, status := range []message.Status{{Tone: message.Pending, Text: "Running."}, {Tone: message.Good, Text: "Done."}} {
		card := message.Message{Title: "Close", Fields: []message.Field{{Label: "id", Value: "7"}}, Status: []message.Status{status}, Footer: "By Ana."}
		require.NoError(t, screen.Update(t.Context(), "ref", "key", card))
	}
	assert.Equal(t, "✓ Close: Done.\nBy Ana.\n\n", out.String())
}

func TestAnswerStreamsToAPersonAndIsPrintedOnce(t *testing.T) {
	for live, want := range map[bool]string{true: "Two <U+001B>open.\nConsulted: Desk\n\n", false: ""} {
		var out strings.Builder
		stream := (&Screen{Out: &out, Live: live}).Stream(surface.Address{}, time.Time{})
		stream.Write("Two \x1b")
		stream.Write("open.")
		_, finished, err := stream.(surface.Finisher).Finish(t.Context(), "key", message.Message{Markdown: "Two \x1bopen.", Footer: "Consulted: Desk"})
		require.NoError(t, err)
		assert.Equal(t, live, finished)
		assert.Equal(t, want, out.String())
	}
}

func TestClosedScreenIsNotRetried(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	_, err := (&Screen{Out: writer}).Send(t.Context(), surface.Address{}, "key", message.Message{Markdown: "hello"})
	assert.ErrorIs(t, err, surface.ErrUndeliverable)
}
