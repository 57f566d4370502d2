package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/models"
)

// pages is the surface. It stores each message as a line of its chat.
type pages struct{ *rooms }

var _ surface.Local = pages{}

// change edits a chat, and tells whoever follows it.
func (p pages) change(tx *models.Tx, at surface.Address, edit func(*models.Chat) error) error {
	chat, err := models.Optional[models.Chat](tx.Locking("id = ? AND person_id = ?", at.Thread, at.User))
	if chat == nil {
		return cmp.Or(err, surface.ErrUndeliverable)
	}
	if err := edit(chat); err != nil {
		return err
	}
	chat.Version++
	tx.AfterCommit(func() { p.changed(chat.ID, chat.Version) })
	return models.Save(tx, chat, "title", "active_at", "version", "busy")
}

// put adds a line, or replaces the one with its id.
func put(tx *models.Tx, chat *models.Chat, line models.ChatLine) error {
	chat.Version++
	line.ChatID, line.Position, line.Version, line.Words = chat.ID, chat.Version, chat.Version, strings.ToLower(strings.ReplaceAll(line.Words, "\x00", ""))
	if replaced, err := models.Update(tx, &line, []string{"version", "body", "words"}, ""); replaced || err != nil {
		return err
	}
	chat.ActiveAt = tx.Now
	return models.Insert(tx, &line)
}

func lineOf(id models.ID, m message.Message) models.ChatLine {
	body, _ := json.Marshal(m) // plain data always encodes
	words := []string{m.Title, m.Markdown}
	for _, field := range m.Fields {
		words = append(words, field.Value)
	}
	return models.ChatLine{Row: models.Row{ID: id}, Body: string(body), Words: strings.ToValidUTF8(strings.Join(words, " "), "")}
}

func (p pages) Keep(tx *models.Tx, to surface.Address, id models.ID, m message.Message) error {
	return p.change(tx, to, func(chat *models.Chat) error { return put(tx, chat, lineOf(id, m)) })
}

func (p pages) Note(tx *models.Tx, at surface.Address, thread *models.Thread, turn *models.Turn) error {
	text := turn.Input.Text
	if thread.CreatedAt == tx.Now && turn.EndedAt == 0 {
		if _, err := models.InsertNew(tx, &models.Chat{Row: models.Row{ID: models.ID(at.Thread)}, PersonID: thread.PersonID, Title: titleOf(text)}); err != nil {
			return err
		}
	}
	err := p.change(tx, at, func(chat *models.Chat) error {
		switch chat.Busy = thread.Pending > 0; {
		case turn.EndedAt == 0 && text != "":
			return p.said(tx, chat, turn)
		case turn.EndedAt != 0 && text == "":
			return forget(tx, chat, turn.ID)
		}
		return nil
	})
	if errors.Is(err, surface.ErrUndeliverable) { // it was deleted
		return nil
	}
	return err
}

// said keeps a person's message and, before a stop, the answer as far as they saw it.
func (p pages) said(tx *models.Tx, chat *models.Chat, turn *models.Turn) error {
	if seen := p.draftOf(chat.ID).Text; turn.Input.Stopped && seen != "" {
		if err := put(tx, chat, lineOf(models.NewID(), message.Message{Markdown: seen})); err != nil {
			return err
		}
	}
	return put(tx, chat, models.ChatLine{Row: models.Row{ID: turn.ID}, Said: true, Body: turn.Input.Text, Words: turn.Input.Text})
}

// forget blanks a message that its turn has not kept, as it held a key.
func forget(tx *models.Tx, chat *models.Chat, turn models.ID) error {
	const blank = "•••"
	line, err := models.Optional[models.ChatLine](tx.Where("id = ?", turn))
	if line == nil {
		return err
	}
	if chat.Title == titleOf(line.Body) {
		chat.Title = blank
	}
	return put(tx, chat, models.ChatLine{Row: line.Row, Body: blank})
}

func titleOf(text string) string {
	const longest = 80
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(fmt.Sprintf("%.*s", 10*longest, text)), " "))
}
