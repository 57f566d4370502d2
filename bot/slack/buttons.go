package slack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
)

var buttonStyles = map[message.Tone]slackgo.Style{message.Good: slackgo.StylePrimary, message.Bad: slackgo.StyleDanger}

// repeatMark sets off the number that lets the buttons of many tools share a row.
const repeatMark = "#"

func (l *layout) buttons(buttons []message.Button) {
	for _, row := range buttonRows(buttons) {
		var elements []slackgo.BlockElement
		for at, button := range row {
			element := l.button(button)
			if button.Action == message.RunTool && at > 0 {
				element.ActionID += repeatMark + strconv.Itoa(at)
			}
			elements = append(elements, element)
		}
		l.add(slackgo.NewActionBlock("", elements...))
	}
}

// feedback stays out of the notification's text.
func (l *layout) feedback(buttons []message.Button) {
	if len(buttons) == 0 {
		return
	}
	var row layout
	var elements []slackgo.BlockElement
	for _, button := range buttons {
		elements = append(elements, row.button(button))
	}
	l.weight += row.weight
	l.add(slackgo.NewActionBlock("feedback", elements...))
}

// button leaves out an address for which Slack would refuse the whole post.
func (l *layout) button(button message.Button) *slackgo.ButtonBlockElement {
	label := l.plain(shorten(cmp.Or(button.Label, string(button.Action)), maxButtonRunes))
	element := slackgo.NewButtonBlockElement(string(button.Action), button.ID, label).WithStyle(buttonStyles[button.Tone])
	if strings.HasPrefix(button.URL, "http") && linkable(button.URL) {
		element.URL = button.URL
	}
	l.weight += elementWeight + len(button.ID) + len(element.URL)
	return element
}

// buttonRows starts a new row when an action repeats: its id must be unique there.
func buttonRows(buttons []message.Button) (rows [][]message.Button) {
	for _, button := range buttons {
		sameAction := func(other message.Button) bool {
			return other.Action == button.Action && button.Action != message.RunTool
		}
		if last := len(rows) - 1; last >= 0 && len(rows[last]) < maxButtons && !slices.ContainsFunc(rows[last], sameAction) {
			rows[last] = append(rows[last], button)
		} else {
			rows = append(rows, []message.Button{button})
		}
	}
	return rows
}
