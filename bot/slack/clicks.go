package slack

import (
	"cmp"
	"context"

	"errand/bot/message"
	"errand/bot/surface"
)

type interaction struct {
	Type string `json:"type"`
	User struct {
		ID string `json:"id"`
	} `json:"user"`
	Container struct {
		Channel   string `json:"channel_id"`
		MessageTS string `json:"message_ts"`
		ThreadTS  string `json:"thread_ts"`
	} `json:"container"`
	Message struct {
		ThreadTS string `json:"thread_ts"`
	} `json:"message"`
	Actions []struct {
		Action message.Action `json:"action_id"`
		Value  string         `json:"value"`
	} `json:"actions"`
}

// takeInteraction needs no call to Slack, which never repeats a click.
func takeInteraction(ctx context.Context, inbox surface.Inbox, payload []byte) error {
	var got interaction
	if err := decode(payload, &got); err != nil {
		return err
	}
	if got.Type != "block_actions" || got.User.ID == "" || len(got.Actions) == 0 || got.Actions[0].Value == "" {
		return nil
	}
	at := surface.Address{User: got.User.ID}
	if got.Container.Channel != "" {
		at = address(got.User.ID, got.Container.Channel, got.thread())
	}
	return inbox.Click(ctx, surface.Click{At: at, Action: got.Actions[0].Action, ID: got.Actions[0].Value})
}

// thread is empty for a post that merely has replies of its own.
func (i interaction) thread() string {
	if thread := cmp.Or(i.Container.ThreadTS, i.Message.ThreadTS); thread != i.Container.MessageTS {
		return thread
	}
	return ""
}
