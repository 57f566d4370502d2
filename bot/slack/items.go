package slack

import (
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
)

// items rules off each item, so that it is plain which buttons are whose.
func (l *layout) items(items []message.Item, show func(rune) string) {
	l.overfull = l.overfull || len(items) > message.CardItems
	for _, item := range items {
		l.rule()
		if item.Title != "" {
			l.writeLine(span{text: revealOnOneLine(item.Title, show), style: style{Bold: true}})
		}
		if strings.TrimSpace(item.Text) != "" {
			l.writeLine(span{text: item.Text})
		}
		if len(item.Facts)+len(item.Fields) > 0 {
			l.facts(item.Facts, show)
			l.fields(item.Fields, show)
		}
		l.statuses(item.Status)
		l.buttons(item.Buttons)
	}
}

// rule draws a line under what came before, if anything did.
func (l *layout) rule() {
	if len(l.blocks) > 0 {
		l.add(slackgo.NewDividerBlock())
	}
}
