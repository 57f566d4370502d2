package web

import (
	"cmp"
	"context"
	"slices"

	"errand/bot/message"
	"errand/bot/turns"
	"errand/locales"
	"errand/models"
)

// Ratable returns a line of a chat that can be rated and reported.
func Ratable(scope models.Scope, chat *models.Chat, id models.ID) (Line, error) {
	line, err := LineIn(scope, chat, id)
	if len(line.Feedback) == 0 {
		return line, cmp.Or(err, models.ErrNotFound)
	}
	return line, err
}

// Rate gives an answer a thumb, which its line then shows.
func (c *Chats) Rate(ctx context.Context, actor models.Actor, line Line, thumb message.Action) error {
	pressed := slices.IndexFunc(line.Feedback, func(b message.Button) bool { return b.Action == thumb })
	if pressed < 0 || thumb == message.Report {
		return locales.E("chat.button_gone")
	}
	if err := c.Press(ctx, actor, line.ChatID, line.Feedback[pressed]); err != nil {
		return err
	}
	for at := range line.Feedback {
		line.Feedback[at].Tone = ""
	}
	line.Feedback[pressed].Tone = message.Good
	return c.store.Write(ctx, actor, func(tx *models.Tx) error {
		return pages{c.rooms}.Keep(tx, addressOf(actor, line.ChatID), line.ID, line.Message)
	})
}

// Report hands the admins the chat up to an answer.
func Report(tx *models.Tx, line Line, note string) error {
	return turns.Report(tx, line.Feedback[0].ID, note)
}
