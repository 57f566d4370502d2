package markdown

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// How well a place suits a cut, worst first.
const (
	inWord = iota
	betweenWords
	betweenLines
	betweenItems
	betweenBlocks
)

var fenceOpening = regexp.MustCompile("(```+|~~~+).*\n")

// seam is a place where Markdown can be cut.
type seam struct {
	at, quality int
	// reopen restores the code fence or the table's head that the cut lies in.
	reopen string
	// outdent is the indentation that the rest loses with its parent items.
	outdent int
	// number is that of the list item after the cut, whatever its marker says.
	number int
}

// seamFinder keeps the last of the best seams in the second half of a text.
type seamFinder struct {
	source string
	limit  int
	best   seam
}

func bestSeam(source string, limit int) seam {
	f := seamFinder{source: source, limit: limit, best: seam{at: limit}}
	_ = ast.Walk(Parser.Parse(text.NewReader([]byte(source))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			f.visit(node)
		}
		return ast.WalkContinue, nil
	})
	return f.best
}

func (f *seamFinder) offer(s seam) {
	// Repeating too much would keep the rest from getting shorter.
	if len(s.reopen) > s.at/2 {
		s.reopen = ""
	}
	if s.at > f.limit/2 && s.at <= f.limit && s.quality >= f.best.quality {
		f.best = s
	}
}

func (f *seamFinder) visit(node ast.Node) {
	if before := node.PreviousSibling(); before != nil && node.Parent().Kind() == ast.KindDocument && before.Kind() != ast.KindHeading {
		f.offer(seam{at: f.lineOf(node), quality: betweenBlocks})
	}
	switch node := node.(type) {
	case *ast.List:
		f.list(node)
	case *gfm.Table:
		f.table(node)
	case *ast.FencedCodeBlock:
		f.code(node)
	case *ast.CodeBlock, *ast.HTMLBlock:
		for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
			f.offer(seam{at: f.lineStart(line.Start), quality: betweenLines})
		}
	case *ast.Text:
		f.words(node)
	}
}

func (f *seamFinder) list(list *ast.List) {
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		s := seam{at: f.lineOf(item), quality: betweenItems}
		if list.Parent().Kind() != ast.KindDocument {
			s.quality, s.outdent = betweenLines, indentation(f.source[s.at:])
		}
		if list.IsOrdered() {
			s.number = number
		}
		if item != list.FirstChild() {
			f.offer(s)
		}
	}
}

func (f *seamFinder) table(table *gfm.Table) {
	first := table.FirstChild().NextSibling()
	if first == nil {
		return
	}
	head := f.source[min(f.lineOf(table), f.lineOf(first)):f.lineOf(first)]
	for row := first.NextSibling(); row != nil; row = row.NextSibling() {
		f.offer(seam{at: f.lineOf(row), quality: betweenItems, reopen: head, outdent: indentation(head)})
	}
}

func (f *seamFinder) code(code *ast.FencedCodeBlock) {
	if code.Lines().Len() == 0 {
		return
	}
	opening := f.source[f.lineOf(code):f.lineStart(code.Lines().At(0).Start)]
	s := seam{reopen: opening}
	if fence := fenceOpening.FindStringIndex(opening); fence != nil && !strings.Contains(opening[:fence[0]], ">") {
		s = seam{reopen: strings.Repeat(" ", fence[0]) + opening[fence[0]:], outdent: fence[0]}
	}
	for i, line := range code.Lines().Sliced(0, code.Lines().Len()) {
		if s.at, s.quality = f.lineStart(line.Start), betweenLines; i > 0 {
			f.offer(s)
		}
		if s.at, s.quality = f.limit, inWord; line.Start < f.limit && f.limit < line.Stop {
			f.offer(s)
		}
	}
}

// words offers the gaps in text that lies in no link, emphasis or code span.
func (f *seamFinder) words(node *ast.Text) {
	start, stop := node.Segment.Start, min(node.Segment.Stop, f.limit)
	if node.Parent().Type() != ast.TypeBlock || start > stop {
		return
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		f.offer(seam{at: stop + strings.IndexByte(f.source[stop:], '\n') + 1, quality: betweenLines})
	}
	if gap := strings.LastIndex(f.source[start:stop], " "); gap >= 0 {
		f.offer(seam{at: start + gap + 1, quality: betweenWords})
	}
}

// lineOf returns the start of a block's first line.
func (f *seamFinder) lineOf(block ast.Node) int {
	switch block.Kind() {
	case gfm.KindTable, gfm.KindTableHeader, gfm.KindTableRow:
		if block.HasChildren() {
			return f.lineOf(block.FirstChild())
		}
	case gfm.KindTableCell, ast.KindHeading, ast.KindParagraph:
		if block.Lines().Len() > 0 {
			return f.lineStart(block.Lines().At(0).Start)
		}
	}
	return f.lineStart(block.Pos())
}

func (f *seamFinder) lineStart(at int) int {
	return strings.LastIndexByte(f.source[:min(max(at, 0), len(f.source))], '\n') + 1
}

// continuation makes what follows the seam read as it did in the whole.
func (s seam) continuation(rest string) string {
	rest = outdent(s.reopen+rest, s.outdent)
	if unnumbered := strings.TrimLeft(rest, "0123456789"); s.number > 0 && unnumbered != rest {
		return strconv.Itoa(s.number) + unnumbered
	}
	return rest
}

// outdent takes up to so many spaces from each line, until one has none.
func outdent(source string, spaces int) string {
	var moved strings.Builder
	for line := range strings.Lines(source) {
		drop := min(indentation(line), spaces)
		if spaces == 0 || drop == 0 && strings.TrimSpace(line) != "" {
			break
		}
		moved.WriteString(line[drop:])
		source = source[len(line):]
	}
	return moved.String() + source
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
