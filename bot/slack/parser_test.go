package slack

import (
	"strings"
	"testing"

	"errand/bot/message/markdown"

	"github.com/stretchr/testify/assert"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func depthOf(node ast.Node) (depth int) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		depth = max(depth, 1+depthOf(child))
	}
	return depth
}

func TestDeepNestingIsBoundedAndKeepsItsText(t *testing.T) {
	var stairs strings.Builder
	for level := range 60 {
		stairs.WriteString(strings.Repeat("  ", level) + "- word\n")
	}
	for name, source := range map[string]string{
		"quotes":  strings.Repeat(">", 40_000) + " word",
		"bullets": strings.Repeat("- ", 20_000) + "word",
		"mixed":   strings.Repeat("> 1. ", 8000) + "word",
		"lines":   strings.Repeat(strings.Repeat("> ", 50)+"- word\n", 300),
		"stairs":  stairs.String() + "- word",
	} {
		const itemParagraphAndText = 3
		assert.LessOrEqual(t, depthOf(markdown.Parser.Parse(text.NewReader([]byte(source)))), markdown.MaxNesting+itemParagraphAndText, name)
		assert.Equal(t, strings.Count(source, "word"), strings.Count(shown(newOffice(t).deliver(answer(source))), "word"), name)
	}
	assert.Equal(t, ">>> deep", newOffice(t).deliver(answer(strings.Repeat(">", markdown.MaxNesting+3) + " deep"))[0].Text)
}

func TestMarksWithoutPartnersStayText(t *testing.T) {
	for _, unit := range []string{"[", "[a](", "*a_."} {
		markdown := strings.Repeat(unit, 4000)
		posts := newOffice(t).deliver(answer(markdown + "\n\n**bold**"))
		assert.Equal(t, strings.Count(markdown, "a"), strings.Count(shown(posts), "a"), unit)
		assert.Equal(t, strings.Count(markdown, "["), strings.Count(shown(posts), "["), unit)
		assert.NotContains(t, shown(posts), "**", "the next block starts afresh")
	}
}

func BenchmarkSplitBareMarkup(b *testing.B) {
	for _, unit := range []string{">", "- ", "> 1. ", "[", "![", "[a](", "*a ", "*a_ ", "a* ", "<a ", "`a``", "a|", "a@", "~~a "} {
		long := answer(strings.Repeat(unit, 40_000/len(unit)) + "end")
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				split(long)
			}
		})
	}
}
