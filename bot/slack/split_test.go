package slack

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/message/markdown"
	"errand/bot/slack/slackfake"
)

// numbered repeats a pattern with %d counting from 1.
func numbered(pattern string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(pattern, "%d", fmt.Sprint(i+1)))
	}
	return text.String()
}

func shown(posts []slackfake.Post) string {
	var text strings.Builder
	for _, post := range posts {
		text.WriteString(post.Text + "\n")
	}
	return text.String()
}

func TestALongAnswerArrivesWholeAndInOrder(t *testing.T) {
	for name, c := range map[string]struct{ markdown, want, everyPost string }{
		"paragraphs":  {numbered("Paragraph **%d** has a few words.\n\n", 600), numbered("Paragraph %d has a few words.\n", 600), `"bold"`},
		"lazy list":   {numbered("1. item %d\n", 900), numbered("%d. item %d\n", 900), `"ordered"`},
		"code":        {"```go\n" + numbered("\t*p%d = **q\n", 2000) + "```", numbered("\t*p%d = **q\n", 2000), "preformatted"},
		"quoted code": {"> ```\n" + numbered("> *p%d = **q\n", 2000) + "> ```", numbered("*p%d = **q\n", 2000), "preformatted"},
		"nested code": {
			"- a\n  - b\n    ```\n" + numbered("    *p%d*\n", 3000) + "    ```\n\n**end**",
			"• a\n  • b\n" + numbered("*p%d*\n", 3000) + "end\n", "preformatted",
		},
		"quote":      {numbered("> line %d\n", 2500), numbered("line %d\n", 2500), "rich_text_quote"},
		"two tables": {"a|b\n-|-\n1|2\n\nc|d\n-|-\n3|4", "a | b\n1 | 2\nc | d\n3 | 4\n", `"table"`},
		"references": {numbered("See [%d][Docs].\n\n", 120) + "[docs]: https://example.com", numbered("See %d.\n", 120), "https://example.com"},
	} {
		posts := newOffice(t).deliver(answer(c.markdown))
		assert.Greater(t, len(posts), 1, name)
		assert.Equal(t, c.want, shown(posts), name)
		for _, post := range posts {
			assert.Contains(t, string(post.Blocks), c.everyPost, name)
		}
	}
}

func TestALongTableRepeatsItsHead(t *testing.T) {
	posts := newOffice(t).deliver(answer("Rows:\n| n | text |\n|---|---|\n" + numbered("| %d | row |\n", 250)))
	require.Len(t, posts, 3)
	for _, post := range posts {
		assert.Contains(t, post.Text, "n | text\n")
	}
	assert.Equal(t, "Rows:\n"+numbered("%d | row\n", 250), strings.ReplaceAll(shown(posts), "n | text\n", ""))
}

func TestOneLongParagraphIsCutBetweenWordsAndOutsideMarkup(t *testing.T) {
	posts := newOffice(t).deliver(answer(numbered("word%d **in bold** ", 1200)))
	assert.Equal(t, strings.Fields(numbered("word%d in bold ", 1200)), strings.Fields(shown(posts)))

	unbroken := strings.Repeat("ü世", 15_000)
	assert.Equal(t, unbroken, strings.ReplaceAll(shown(newOffice(t).deliver(answer(unbroken))), "\n", ""))
}

func TestAHeadingStaysWithItsText(t *testing.T) {
	for _, post := range newOffice(t).deliver(answer(numbered("## Part %d\n\n"+strings.Repeat("text ", 300)+"\n\n", 20))) {
		assert.True(t, strings.HasPrefix(post.Text, "Part "), shorten(post.Text, 20))
	}
}

func TestLongFieldsAreNumberedAndButtonsComeLast(t *testing.T) {
	card := openCard()
	body := numbered("line %d\n", 3000) + strings.Repeat("\u200b", 2000)
	card.Fields = []message.Field{{Label: "body", Value: body}}

	parts := split(card)
	assert.Equal(t, parts, split(card))
	var joined strings.Builder
	for i, part := range parts {
		assert.Equal(t, i == 0, part.Title != "")
		assert.Equal(t, i == len(parts)-1, len(part.Buttons) > 0)
		for _, field := range part.Fields {
			assert.Regexp(t, `^body \(\d+/\d+\)$`, field.Label)
			joined.WriteString(field.Value)
		}
	}
	assert.Equal(t, body, joined.String())
	assert.Equal(t, 2000, strings.Count(shown(newOffice(t).deliver(card)), "⟨U+200B⟩"))
}

var letters = regexp.MustCompile(`\pL`)

// The limit is small here, so that short inputs are cut many times.
func FuzzCutMarkdownKeepsEveryLetter(f *testing.F) {
	f.Add(sampleAnswer(f), uint8(60))
	f.Add("- a\n    - ```x\n      b\n      c\n\n> a|b\n> -|-\n> c|d\n> e|f", uint8(9))
	f.Fuzz(func(t *testing.T, source string, limit uint8) {
		for rest := source; rest != ""; {
			head, next := markdown.Cut(rest, maxWeight, func(head string) bool { return len(head) <= int(limit)+utf8.UTFMax })
			require.Less(t, len(next), len(rest))
			require.True(t, strings.HasPrefix(rest, head))
			require.True(t, !utf8.ValidString(source) || utf8.ValidString(head))
			left, kept := strings.Join(letters.FindAllString(rest[len(head):], -1), ""), strings.Join(letters.FindAllString(next, -1), "")
			require.True(t, strings.HasSuffix(kept, left))
			rest = next
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	long := answer(numbered("Paragraph **%d** has [a link](https://example.com) and a few more words in it.\n\n", 250))
	b.SetBytes(int64(len(long.Markdown)))
	for b.Loop() {
		split(long)
	}
}
