package parts

import (
	"fmt"
	"slices"

	"errand/bot/message"
)

func (l Limits) statuses(statuses []message.Status) (all []message.Status) {
	for _, status := range statuses {
		for _, status.Text = range l.Pieces(status.Text) {
			all = append(all, status)
		}
	}
	return all
}

// fields turns a long field into several, with numbered labels.
func (l Limits) fields(fields []message.Field) (all []message.Field) {
	for _, field := range fields {
		labels, values, hints := l.Pieces(field.Label), l.Pieces(field.Value), l.Pieces(field.Hint)
		count := max(len(labels), len(values), len(hints))
		if count <= 1 || l.Whole(field) {
			all = append(all, field)
			continue
		}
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

// items leaves an item whole, unless no post could hold it.
func (l Limits) items(item message.Item) (all []message.Item) {
	if l.Fits(message.Message{Items: []message.Item{item}}) {
		return []message.Item{item}
	}
	for _, piece := range l.Pieces(item.Title) {
		all = append(all, message.Item{Title: piece})
	}
	for _, piece := range l.Pieces(item.Text) {
		all = append(all, message.Item{Text: piece})
	}
	for _, fact := range l.fields(item.Facts) {
		all = append(all, message.Item{Facts: []message.Field{fact}})
	}
	for _, field := range l.fields(item.Fields) {
		all = append(all, message.Item{Fields: []message.Field{field}})
	}
	for _, status := range l.statuses(item.Status) {
		all = append(all, message.Item{Status: []message.Status{status}})
	}
	for _, row := range l.Rows(item.Buttons) {
		all = append(all, message.Item{Buttons: row})
	}
	return all
}
