package web

import (
	"context"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/bot/turns"
	"errand/models"
)

// Form returns the form that a button opens.
func (c *Chats) Form(ctx context.Context, actor models.Actor, action message.Action, id string) (form message.Form, err error) {
	if !OpensPage(action, id) {
		return form, models.ErrNotFound
	}
	err = c.inbox(actor.Workspace).Click(ctx, surface.Click{At: addressOf(actor, ""), Action: action, ID: id, Open: func(_ context.Context, opened message.Form) error {
		form = opened
		return nil
	}})
	return form, err
}

// OpensPage reports whether a button leads to a form. A key has a page of its own.
func OpensPage(action message.Action, id string) bool { return turns.OpensDialog(action, id) }

// Submit takes a filled form, and returns its faults or else the chat that it led to. Without a chat, a tool runs in a new one.
func (c *Chats) Submit(ctx context.Context, actor models.Actor, chat models.ID, form message.Form, values map[string]string) (models.ID, map[string]string, error) {
	if chat == "" && form.Action == message.RunTool {
		chat = models.DeriveID("chat", string(actor.Person.ID), form.ID)
	}
	at := addressOf(actor, chat)
	faults, err := c.inbox(actor.Workspace).Submit(ctx, surface.Submission{User: at.User, At: at, Action: form.Action, ID: form.ID, Values: values})
	return chat, faults, err
}
