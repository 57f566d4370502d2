package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// MaxNesting counts quotes, lists and their items. It allows for all of Slack's indents.
	MaxNesting = 20
	// maxMarks is more brackets and emphasis marks in one block than a post can show.
	maxMarks = 750
)

var marksSeen = parser.NewContextKey()

func blockParsers() []util.PrioritizedValue {
	all := parser.DefaultBlockParsers()
	for i, entry := range all {
		if entry.Value == parser.NewBlockquoteParser() || entry.Value == parser.NewListParser() {
			all[i].Value = shallow{entry.Value.(parser.BlockParser)}
		}
	}
	return all
}

// shallow leaves markers beyond MaxNesting as text. goldmark reads a line again
// for each level that it opens, which takes quadratic time without a bound.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, state parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node.Parent() != nil; node = node.Parent() {
		depth++
	}
	// Within a list, only its next item can open, and the list parser must see that.
	if depth >= MaxNesting && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, state)
}

// dense leaves a table as text if it would have far more cells than bytes. goldmark pads each short row to the header's width.
type dense struct{ parser.ParagraphTransformer }

func (d dense) Transform(node *ast.Paragraph, reader text.Reader, state parser.Context) {
	columns, size := 0, 0
	for at := range node.Lines().Len() {
		segment := node.Lines().At(at)
		line := segment.Value(reader.Source())
		if size += len(line); len(bytes.Trim(line, "|-: \t\r\n")) == 0 {
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
	}
	if columns*node.Lines().Len() <= 2*size {
		d.ParagraphTransformer.Transform(node, reader, state)
	}
}

func inlineParsers() []util.PrioritizedValue {
	all := parser.DefaultInlineParsers()
	for i, entry := range all {
		if entry.Value == parser.NewLinkParser() || entry.Value == parser.NewEmphasisParser() {
			all[i].Value = sparing{entry.Value.(parser.InlineParser)}
		}
	}
	return all
}

// sparing leaves marks beyond maxMarks as text. goldmark searches the whole
// block for the partner of each.
type sparing struct{ parser.InlineParser }

func (s sparing) Parse(parent ast.Node, block text.Reader, state parser.Context) ast.Node {
	seen, _ := state.Get(marksSeen).(int)
	if seen >= maxMarks {
		return nil
	}
	state.Set(marksSeen, seen+1)
	return s.InlineParser.Parse(parent, block, state)
}

func (s sparing) CloseBlock(parent ast.Node, block text.Reader, state parser.Context) {
	state.Set(marksSeen, 0)
	if closer, ok := s.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, state)
	}
}
