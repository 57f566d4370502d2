package slack

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
	"errand/bot/surface"
)

// Send posts one part. Its key goes into the post's metadata, for Find.
func (a *App) Send(ctx context.Context, to surface.Address, key string, part message.Message) (surface.Ref, error) {
	if to.Home {
		return a.publish(ctx, to.User, part)
	}
	return a.post(ctx, to, render(part).content(), stamp(key))
}

// Update replaces a post.
func (a *App) Update(ctx context.Context, ref surface.Ref, key string, part message.Message) error {
	if channel, user := locate(ref); channel == homeChannel {
		_, err := a.publish(ctx, user, part)
		return err
	}
	return a.edit(ctx, ref, render(part).content(), stamp(key))
}

// Whisper sends an ephemeral message.
func (a *App) Whisper(ctx context.Context, to surface.Address, text string) error {
	channel, err := a.channel(ctx, to)
	if err != nil {
		return err
	}
	// Slack hides an ephemeral message in a thread that has no replies yet.
	if to.Thread != "" && !a.hasReplies(ctx, channel, to.Thread) {
		to.Thread = ""
	}
	var note layout
	note.paragraph(span{text: shorten(text, maxTextRunes)})
	ts, err := a.api.PostEphemeralContext(ctx, channel, to.User, note.content(), inThread(to.Thread))
	return outcome("chat.postEphemeral", ts, err)
}

// post addresses a person's DM by their id, which saves opening it.
func (a *App) post(ctx context.Context, to surface.Address, options ...slackgo.MsgOption) (surface.Ref, error) {
	channel, ts, err := a.api.PostMessageContext(ctx, cmp.Or(to.Channel, to.User), append(options, inThread(to.Thread))...)
	if err := a.health.noteToken(outcome("chat.postMessage", ts, err)); err != nil {
		return "", err
	}
	return refTo(channel, ts), nil
}

func (a *App) edit(ctx context.Context, ref surface.Ref, options ...slackgo.MsgOption) error {
	channel, ts := locate(ref)
	if ts == "" {
		return fmt.Errorf("%q names no Slack post: %w", ref, surface.ErrUndeliverable)
	}
	_, ts, _, err := a.api.UpdateMessageContext(ctx, channel, ts, options...)
	return outcome("chat.update", ts, err)
}

func (a *App) remove(ctx context.Context, ref surface.Ref) error {
	channel, ts := locate(ref)
	_, ts, err := a.api.DeleteMessageContext(ctx, channel, ts)
	return outcome("chat.delete", ts, err)
}

func outcome(method, ts string, err error) error {
	if err == nil && ts == "" {
		err = errNoResult
	}
	return failure(method, err)
}

func inThread(ts string) slackgo.MsgOption {
	if ts == "" {
		return slackgo.MsgOptionCompose()
	}
	return slackgo.MsgOptionTS(ts)
}

func refTo(channel, ts string) surface.Ref { return surface.Ref(channel + ":" + ts) }

func locate(ref surface.Ref) (channel, ts string) {
	channel, ts, _ = strings.Cut(string(ref), ":")
	return channel, ts
}
