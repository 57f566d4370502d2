package slack

import (
	"errand/bot/message"
	"errand/bot/message/parts"
)

const (
	// parseBytes is more Markdown than a post can hold, so it needs no trial.
	parseBytes = 4 * maxWeight
	// A field's label, value and hint fit one post at this size each.
	pieceRunes = 3000
	// A small piece is no larger when it is all hidden characters, spelled out.
	smallPieceRunes = 300
)

// Split cuts a message into posts, between blocks where it can.
func (a *App) Split(m message.Message) []message.Message { return split(m) }

func split(m message.Message) []message.Message {
	if len(m.Markdown) <= parseBytes && render(m).fits() {
		return []message.Message{m}
	}
	return parts.Limits{
		Fits:   func(part message.Message) bool { return arrange(part, spellHidden).fits() },
		Shows:  func(part message.Message) bool { return len(arrange(part, spellHidden).blocks) > 0 },
		Whole:  func(message.Field) bool { return false },
		Pieces: pieces, Rows: buttonRows, MostRunes: maxWeight, FewestRunes: smallPieceRunes,
	}.Split(m)
}

func pieces(text string) []string {
	var all []string
	for _, piece := range cut(text, pieceRunes) {
		if len([]rune(reveal(piece, spellHidden))) > pieceRunes+smallPieceRunes {
			all = append(all, cut(piece, smallPieceRunes)...)
		} else {
			all = append(all, piece)
		}
	}
	return all
}
