package wire

import "strings"

// Text joins the text of a reply that comes in several blocks.
type Text struct {
	strings.Builder
	broken bool
}

// Break makes the next piece start a paragraph.
func (t *Text) Break() { t.broken = t.Len() > 0 }

// Add appends a piece and returns what it appended.
func (t *Text) Add(piece string) string {
	if piece != "" && t.broken {
		piece, t.broken = "\n\n"+piece, false
	}
	t.WriteString(piece)
	return piece
}
