package slack

import (
	"cmp"
	"context"
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
)

// Slack's documented limits for a modal.
const (
	maxCaptionRunes = 24   // its title and its two buttons
	maxLabelRunes   = 2000 // an input's label and hint
)

// inputAction is the action id of every input. Its block's id is its name.
const inputAction = "value"

func (a *App) openModal(ctx context.Context, trigger string, form message.Form) error {
	opened, err := a.api.OpenViewContext(ctx, trigger, modal(form))
	if err == nil && !opened.Ok {
		err = errNoResult
	}
	return failure("views.open", err)
}

func modal(form message.Form) slackgo.ModalViewRequest {
	var l layout
	caption := func(text string) *slackgo.TextBlockObject { return l.plain(shorten(text, maxCaptionRunes)) }
	title := cmp.Or(oneLine(form.Title), string(form.Action))
	if shorten(title, maxCaptionRunes) != title {
		// The end of a title tends to name who gets the secret.
		l.paragraph(span{text: title, style: style{Bold: true}})
	}
	for _, piece := range cut(strings.TrimSpace(form.Intro), maxTextRunes) {
		l.add(slackgo.NewSectionBlock(l.plain(piece), nil, nil))
	}
	for i, input := range form.Inputs {
		l.input(input, i == 0)
	}
	view := slackgo.ModalViewRequest{
		Type:            slackgo.VTModal,
		CallbackID:      string(form.Action),
		PrivateMetadata: form.ID,
		Title:           caption(title),
		Submit:          caption(cmp.Or(oneLine(form.Submit), title)),
		Blocks:          slackgo.Blocks{BlockSet: l.blocks},
	}
	if cancel := oneLine(form.Cancel); cancel != "" {
		view.Close = caption(cancel)
	}
	return view
}

// input can't hide a secret, as Slack has no such element.
func (l *layout) input(input message.Input, focused bool) {
	box := slackgo.NewPlainTextInputBlockElement(nil, inputAction)
	box.Multiline, box.FocusOnLoad = input.Multiline, focused
	name := l.plain(shorten(cmp.Or(oneLine(input.Label), input.Name), maxLabelRunes))
	block := slackgo.NewInputBlock(input.Name, name, nil, box)
	block.Optional = input.Optional
	if help := strings.TrimSpace(input.Help); help != "" {
		block.Hint = l.plain(shorten(help, maxLabelRunes))
	}
	l.add(block)
}

func oneLine(text string) string { return reveal(strings.Join(strings.Fields(text), " "), markHidden) }
