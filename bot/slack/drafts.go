package slack

import (
	"context"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"errand/bot/message"
	"errand/bot/surface"
)

const maxTaskRunes = 256

// draft is a way to show an unfinished answer. It carries no key, so Find
// never takes it for the answer.
type draft interface {
	// show makes a post if ref is empty, and otherwise brings it up to date.
	show(ctx context.Context, ref surface.Ref, before, now progress) (surface.Ref, error)
	// close readies the post to be replaced or deleted.
	close(ctx context.Context, ref surface.Ref) error
	pace() pace
}

// pace is the time between two changes of a draft, and the budget they use.
type pace struct {
	rest  time.Duration
	calls *rate.Limiter
}

// newDraft picks by the address, as Slack streams only into threads.
func (a *App) newDraft(to surface.Address) draft {
	if to.Thread == "" {
		return editedDraft{a, to}
	}
	return &streamedDraft{app: a, to: to}
}

// editedDraft is an ordinary post that is edited.
type editedDraft struct {
	app *App
	to  surface.Address
}

func (d editedDraft) pace() pace { return pace{3 * time.Second, d.app.budget.edits} }

func (editedDraft) close(context.Context, surface.Ref) error { return nil }

func (d editedDraft) show(ctx context.Context, ref surface.Ref, _, now progress) (surface.Ref, error) {
	sofar := message.Message{Markdown: now.text, Footer: "⏳ " + shorten(now.working, maxTaskRunes)}
	content := render(split(sofar)[0]).content()
	if ref == "" {
		return d.app.post(ctx, d.to, content)
	}
	return ref, d.app.edit(ctx, ref, content)
}

// streamedDraft uses Slack's streaming calls.
type streamedDraft struct {
	app   *App
	to    surface.Address
	tasks int
}

// Slack reads a stream's Markdown itself, so mentions and images are broken up.
// What this makes of a text starts with what it makes of the text's start.
var defuse = strings.NewReplacer("<", "＜", "![", "!\u2060[").Replace

func (d *streamedDraft) pace() pace { return pace{time.Second, d.app.budget.appends} }

func (d *streamedDraft) show(ctx context.Context, ref surface.Ref, before, now progress) (surface.Ref, error) {
	chunks := slackgo.MsgOptionChunks(d.chunks(before, now)...)
	if ref == "" {
		channel, ts, err := d.app.api.StartStreamContext(ctx, d.to.Channel, chunks, inThread(d.to.Thread))
		return refTo(channel, ts), outcome("chat.startStream", ts, err)
	}
	channel, ts := locate(ref)
	_, _, err := d.app.api.AppendStreamContext(ctx, channel, ts, chunks)
	return ref, failure("chat.appendStream", err)
}

func (d *streamedDraft) chunks(before, now progress) (chunks []slackgo.StreamChunk) {
	if before.working != now.working && before.working != "" {
		chunks = append(chunks, d.task(before.working, slackgo.TaskCardStatusComplete))
	}
	if delta := strings.TrimPrefix(defuse(now.text), defuse(before.text)); delta != "" {
		chunks = append(chunks, slackgo.NewMarkdownTextChunk(delta))
	}
	if before.working != now.working && now.working != "" {
		d.tasks++
		chunks = append(chunks, d.task(now.working, slackgo.TaskCardStatusInProgress))
	}
	return chunks
}

func (d *streamedDraft) task(line string, status slackgo.TaskCardStatus) slackgo.StreamChunk {
	task := slackgo.NewTaskUpdateChunk("task"+strconv.Itoa(d.tasks), shorten(defuse(line), maxTaskRunes))
	task.Status = status
	return task
}

func (d *streamedDraft) close(ctx context.Context, ref surface.Ref) error {
	channel, ts := locate(ref)
	_, _, err := d.app.api.StopStreamContext(ctx, channel, ts)
	return failure("chat.stopStream", err)
}
