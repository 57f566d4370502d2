package teams

import (
	"fmt"
	"slices"
	"strings"

	"errand/bot/message"
	"errand/bot/message/chars"
	"errand/bot/message/markdown"
)

const (
	// A field's label, value and hint fit one post at this size each, were they all hidden characters.
	pieceRunes = 1000
	// markdownRunes keeps a post short enough to read.
	markdownRunes = 20_000
)

// Split cuts a message into posts, between blocks where it can.
func (a *App) Split(m message.Message) []message.Message { return split(m) }

func fits(m message.Message) bool {
	return len(m.Markdown) <= 4*markdownRunes && size(render(m)) <= maxSize
}

func split(m message.Message) []message.Message {
	if fits(m) {
		return []message.Message{m}
	}
	var p packer
	for _, piece := range pieces(m.Title) {
		p.put(func(part *message.Message) { part.Title += piece })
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
	for row := range slices.Chunk(m.Buttons, rowButtons) {
		p.put(func(part *message.Message) { part.Buttons = with(part.Buttons, row...) })
	}
	p.part.Feedback = m.Feedback // it takes no room to speak of
	return append(p.parts, p.part)
}

// packer fills one part after another. It learns what fits by rendering it.
type packer struct {
	parts []message.Message
	part  message.Message
	begun bool
}

func (p *packer) fitsWith(add func(*message.Message)) bool {
	trial := p.part
	add(&trial)
	return fits(trial)
}

func (p *packer) put(add func(*message.Message)) {
	if !p.fitsWith(add) {
		p.endPart()
	}
	add(&p.part)
	p.begun = true
}

func (p *packer) endPart() {
	if p.begun {
		p.parts = append(p.parts, p.part)
	}
	p.part, p.begun = message.Message{}, false
}

func (p *packer) putMarkdown(source string) {
	define := markdown.LinkDefiner(source)
	fits := func(head string) bool {
		return p.fitsWith(func(part *message.Message) { part.Markdown = define(head) })
	}
	for strings.TrimSpace(source) != "" {
		// Where not even a start fits, the text begins in the next part.
		if p.part.Markdown != "" || !fits(chars.Prefix(source, pieceRunes)) {
			p.endPart()
		}
		var head string
		head, source = markdown.Cut(source, markdownRunes, fits)
		p.part.Markdown, p.begun = define(head), true
	}
}

// with appends without touching the array that a trial shares with its part.
func with[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

func pieces(text string) []string { return chars.Cut(text, pieceRunes) }

func statusPieces(statuses []message.Status) (all []message.Status) {
	for _, status := range statuses {
		for _, status.Text = range pieces(status.Text) {
			all = append(all, status)
		}
	}
	return all
}

// fieldPieces turns a field that no post could hold into several, with numbered labels.
func fieldPieces(fields []message.Field) (all []message.Field) {
	for _, field := range fields {
		if size(cardPost(message.Message{Fields: []message.Field{field}}, chars.Spell)) <= maxSize/2 {
			all = append(all, field)
			continue
		}
		labels, values, hints := pieces(field.Label), pieces(field.Value), pieces(field.Hint)
		count := max(len(labels), len(values), len(hints))
		if len(labels) == 1 {
			labels = slices.Repeat(labels, count)
		}
		for i := range count {
			all = append(all, message.Field{Label: fmt.Sprintf("%s (%d/%d)", nth(labels, i), i+1, count), Value: nth(values, i), Hint: nth(hints, i)})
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

// itemPieces leaves an item whole, unless no post could hold it.
func itemPieces(item message.Item) (all []message.Item) {
	if fits(message.Message{Items: []message.Item{item}}) {
		return []message.Item{item}
	}
	for _, piece := range pieces(item.Title) {
		all = append(all, message.Item{Title: piece})
	}
	for _, piece := range pieces(item.Text) {
		all = append(all, message.Item{Text: piece})
	}
	for _, fact := range fieldPieces(item.Facts) {
		all = append(all, message.Item{Facts: []message.Field{fact}})
	}
	for _, field := range fieldPieces(item.Fields) {
		all = append(all, message.Item{Fields: []message.Field{field}})
	}
	for _, status := range statusPieces(item.Status) {
		all = append(all, message.Item{Status: []message.Status{status}})
	}
	for row := range slices.Chunk(item.Buttons, rowButtons) {
		all = append(all, message.Item{Buttons: row})
	}
	return all
}
