package slack

import (
	"fmt"
	"slices"
	"strings"

	"errand/bot/message"
	"errand/bot/message/markdown"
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
	var p packer
	for _, piece := range pieces(m.Title) {
		p.endPart()
		p.part.Title = piece
	}
	for _, fact := range fieldPieces(m.Facts) {
		p.put(func(part *message.Message) { part.Facts = with(part.Facts, fact) })
	}
	p.putMarkdown(m.Markdown)
	for _, field := range fieldPieces(m.Fields) {
		p.put(func(part *message.Message) { part.Fields = with(part.Fields, field) })
	}
	for _, whole := range m.Items {
		for _, item := range itemPieces(whole) {
			p.put(func(part *message.Message) { part.Items = with(part.Items, item) })
		}
	}
	for _, status := range statusPieces(m.Status) {
		p.put(func(part *message.Message) { part.Status = with(part.Status, status) })
	}
	for _, piece := range pieces(m.Footer) {
		p.put(func(part *message.Message) { part.Footer += piece })
	}
	for _, link := range m.Links {
		p.put(func(part *message.Message) { part.Links = with(part.Links, link) })
	}
	for _, row := range buttonRows(m.Buttons) {
		p.put(func(part *message.Message) { part.Buttons = with(part.Buttons, row...) })
	}
	p.put(func(part *message.Message) { part.Feedback = m.Feedback })
	if p.endPart(); len(p.parts) == 0 {
		return []message.Message{{}} // white space alone
	}
	return p.parts
}

// packer fills one part after another. It learns what fits by laying it out.
type packer struct {
	parts []message.Message
	part  message.Message
}

func (p *packer) fitsWith(add func(*message.Message)) bool {
	trial := p.part
	add(&trial)
	return arrange(trial, spellHidden).fits()
}

func (p *packer) put(add func(*message.Message)) {
	if !p.fitsWith(add) {
		p.endPart()
	}
	add(&p.part)
}

func (p *packer) endPart() {
	if len(arrange(p.part, spellHidden).blocks) > 0 {
		p.parts = append(p.parts, p.part)
	}
	p.part = message.Message{}
}

func (p *packer) putMarkdown(source string) {
	define := markdown.LinkDefiner(source)
	fits := func(head string) bool {
		return p.fitsWith(func(part *message.Message) { part.Markdown = define(head) })
	}
	for strings.TrimSpace(source) != "" {
		// Where not even a start fits, the text begins in the next part.
		if p.part.Markdown != "" || !fits(prefix(source, smallPieceRunes)) {
			p.endPart()
		}
		var head string
		head, source = markdown.Cut(source, maxWeight, fits)
		p.part.Markdown = define(head)
	}
}

// with appends without touching the array that a trial shares with its part.
func with[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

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

func statusPieces(statuses []message.Status) []message.Status {
	var all []message.Status
	for _, status := range statuses {
		for _, status.Text = range pieces(status.Text) {
			all = append(all, status)
		}
	}
	return all
}

// fieldPieces turns a long field into several, with numbered labels.
func fieldPieces(fields []message.Field) []message.Field {
	var all []message.Field
	for _, field := range fields {
		labels, values, hints := pieces(field.Label), pieces(field.Value), pieces(field.Hint)
		count := max(len(labels), len(values), len(hints))
		if count <= 1 {
			all = append(all, field)
			continue
		}
		for i := range count {
			name := nth(labels, i)
			if len(labels) == 1 {
				name = field.Label
			}
			all = append(all, message.Field{Label: fmt.Sprintf("%s (%d/%d)", name, i+1, count), Value: nth(values, i), Hint: nth(hints, i)})
		}
	}
	return all
}

func nth(pieces []string, i int) string {
	if i < len(pieces) {
		return pieces[i]
	}
	return ""
}
