package teams

import (
	"cmp"
	"context"
	"encoding/json"

	"errand/bot/message"
	"errand/bot/surface"
)

// rated has Teams draw its own thumbs, with which an answer can stay a text. Each press opens a dialog.
type rated struct {
	Thumbs struct {
		Type string `json:"type"`
	} `json:"feedbackLoop"`
}

type thumb struct {
	Reaction string
	// Feedback is a dialog's data, as JSON or as a text that holds it.
	Feedback json.RawMessage
}

// thumbOf knows both shapes, as the SDKs have one more level than the documentation.
func thumbOf(got *activity) thumb {
	var value struct {
		ActionValue thumb
		Data        struct{ ActionValue thumb }
	}
	decode(got.Value, &value)
	value.ActionValue.Reaction = cmp.Or(value.ActionValue.Reaction, value.Data.ActionValue.Reaction)
	return value.ActionValue
}

// countThumb rates an answer. As Teams has no third button, a thumb down also offers the report.
func countThumb(ctx context.Context, inbox surface.Inbox, got *activity, note string, view formView) (r reaction, err error) {
	for _, action := range map[string][]message.Action{"like": {message.RateUp}, "dislike": {message.RateDown, message.Report}}[thumbOf(got).Reaction] {
		if r, err = click(ctx, inbox, got, press{Action: action, post: got.pressed(), typed: note}, view); err != nil {
			break
		}
	}
	return r, err
}

func (a *App) takeThumb(ctx context.Context, inbox surface.Inbox, got *activity) ([]byte, error) {
	r, err := countThumb(ctx, inbox, got, "", formView{got.lang(), true})
	return r.inDialog(), err
}

// takeReport takes a thumb's dialog, which closes whatever the answer. So a form goes on in the person's own chat.
func (a *App) takeReport(ctx context.Context, inbox surface.Inbox, got *activity) (_ []byte, err error) {
	p := press{data: thumbOf(got).Feedback}
	if text := ""; json.Unmarshal(p.data, &text) == nil {
		p.data = []byte(text)
	}
	var r reaction
	if view := (formView{lang: got.lang()}); decode(p.data, &p) && p.Form != nil {
		r, err = submit(ctx, inbox, got.user(), p, view)
	} else { // the client has shown its own form, which does not say what a report hands over
		var own struct{ FeedbackText string }
		decode(p.data, &own)
		r, err = countThumb(ctx, inbox, got, own.FeedbackText, view)
	}
	if r.card != nil {
		err = a.respond(ctx, got.address().Private(), r.card.attached().post())
	}
	return nil, err
}
