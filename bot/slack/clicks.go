package slack

import (
	"cmp"
	"context"
	"strings"

	"errand/bot/message"
	"errand/bot/surface"
)

type interaction struct {
	Type    string `json:"type"`
	Trigger string `json:"trigger_id"`
	User    struct {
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
	View filledModal `json:"view"`
}

// takeInteraction lets no call to Slack keep it from the inbox, as Slack never
// repeats a click.
func (a *App) takeInteraction(ctx context.Context, inbox surface.Inbox, payload []byte) (response []byte, err error) {
	var got interaction
	if err := decode(payload, &got); err != nil || got.User.ID == "" {
		return nil, err
	}
	switch {
	case got.Type == "view_submission" && got.View.Action != "":
		return takeSubmission(ctx, inbox, got.User.ID, got.View)
	case got.Type == "block_actions" && len(got.Actions) > 0 && got.Actions[0].Value != "":
		click := a.click(got)
		if click.Action == message.Suggest && click.At.Channel == "" {
			click.At = a.directMessages(ctx, got.User.ID)
		}
		return nil, inbox.Click(ctx, click)
	case got.Type == "message_action":
		return nil, a.takeShortcut(ctx, inbox, got, payload)
	}
	return nil, nil
}

func (a *App) click(got interaction) surface.Click {
	action, _, _ := strings.Cut(string(got.Actions[0].Action), repeatMark)
	click := surface.Click{At: surface.Address{User: got.User.ID}, Action: message.Action(action), ID: got.Actions[0].Value}
	if click.OnHome = got.View.Type == "home"; got.Container.Channel != "" {
		click.At = address(got.User.ID, got.Container.Channel, got.thread())
	}
	if got.Trigger != "" {
		click.Open = func(ctx context.Context, form message.Form) error { return a.openModal(ctx, got.Trigger, form) }
	}
	return click
}

// thread is empty for a post that merely has replies of its own.
func (i interaction) thread() string {
	if thread := cmp.Or(i.Container.ThreadTS, i.Message.ThreadTS); thread != i.Container.MessageTS {
		return thread
	}
	return ""
}
