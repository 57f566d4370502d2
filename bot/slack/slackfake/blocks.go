package slackfake

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func (r *reader) block(block object) {
	r.size += objectOverhead
	switch block.Type {
	case "divider":
		r.itemStart = r.text.Len()
	case "header":
		r.require(block.label().Type == "plain_text")
		r.line(r.textObject(block.label(), 150))
	case "section":
		r.line(r.textObject(block.label(), 3000))
	case "markdown":
		r.line(r.post.readMarkup(r.counted(block, 12_000)))
	case "image":
		r.post.Unfurls = true
	case "context":
		for _, item := range r.elements(block, 10) {
			r.line(r.textObject(item, 3000))
		}
	case "actions":
		r.buttons(block)
	case "rich_text":
		r.richText(block)
	case "table":
		r.table(block)
	default:
		r.invalid = true
	}
}

func (r *reader) line(text string) { r.text.WriteString(text + "\n") }

func (r *reader) elements(parent object, limit int) []object {
	r.require(len(parent.Elements) > 0 && len(parent.Elements) <= limit)
	r.size += objectOverhead
	return parent.Elements
}

func (r *reader) textObject(o object, limit int) string {
	text := r.counted(o, limit)
	if o.Type == "mrkdwn" {
		return r.post.readMarkup(text)
	}
	r.require(o.Type == "plain_text")
	return text
}

func (r *reader) buttons(block object) {
	var actions []string
	row := &r.post.Buttons
	if block.BlockID == "feedback" {
		row = &r.post.Feedback
	}
	for _, button := range r.elements(block, 25) {
		style := word(button.Style)
		r.require(button.Type == "button" && button.label().Type == "plain_text" && slices.Contains([]string{"", "primary", "danger"}, style))
		r.require(len(button.Action) <= 255 && len(button.Value) <= 2000 && !slices.Contains(actions, button.Action))
		actions = append(actions, button.Action)
		r.require(button.URL == "" || len(button.URL) <= 3000 && strings.Contains(button.URL, "://"))
		r.size += len(button.URL)
		*row = append(*row, Button{
			Action: button.Action, Value: button.Value, Label: r.counted(button.label(), 75), Style: style,
			URL: button.URL, Item: strings.TrimSpace(r.text.String()[r.itemStart:]),
		})
	}
}

func (r *reader) richText(block object) {
	for _, part := range r.elements(block, math.MaxInt) {
		switch part.Type {
		case "rich_text_section", "rich_text_quote", "rich_text_preformatted":
			r.line(r.inline(part))
		case "rich_text_list":
			r.list(part)
		default:
			r.invalid = true
		}
	}
}

func (r *reader) list(list object) {
	style := word(list.Style)
	r.require((style == "bullet" || style == "ordered") && list.Indent >= 0 && list.Indent <= 8 && list.Offset >= 0)
	for i, item := range r.elements(list, math.MaxInt) {
		marker := "• "
		if style == "ordered" {
			marker = fmt.Sprintf("%d. ", list.Offset+i+1)
		}
		r.require(item.Type == "rich_text_section")
		r.line(strings.Repeat("  ", max(list.Indent, 0)) + marker + r.inline(item))
	}
}

func (r *reader) inline(section object) string {
	var text strings.Builder
	for _, element := range r.elements(section, math.MaxInt) {
		switch element.Type {
		case "text":
			text.WriteString(r.counted(element, math.MaxInt))
		case "link":
			r.require(element.URL != "" && len(element.URL) <= 3000)
			r.post.Links = append(r.post.Links, element.URL)
			text.WriteString(r.counted(element, math.MaxInt))
		case "broadcast", "user", "usergroup":
			r.post.Pings = append(r.post.Pings, element.Type)
		default:
			r.invalid = true
		}
	}
	return text.String()
}

func (r *reader) table(table object) {
	r.tables++
	before := r.size
	for _, row := range table.Rows {
		r.require(len(row) > 0 && len(row) <= 20 && len(row) == len(table.Rows[0]))
		var cells []string
		for _, cell := range row {
			cells = append(cells, r.cell(cell))
		}
		r.line(strings.Join(cells, " | "))
	}
	r.require(r.tables == 1 && len(table.Rows) > 0 && len(table.Rows) <= 100 && r.size-before <= 10_000)
}

func (r *reader) cell(cell object) string {
	if cell.Type == "raw_text" {
		return r.counted(cell, math.MaxInt)
	}
	r.require(cell.Type == "rich_text")
	var text strings.Builder
	for _, section := range r.elements(cell, math.MaxInt) {
		text.WriteString(r.inline(section))
	}
	return text.String()
}
