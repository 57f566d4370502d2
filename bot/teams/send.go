package teams

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"errand/bot/message"
	"errand/bot/surface"
)

// chat is a conversation or a thread, at a validated service URL.
type chat struct{ service, id string }

// url takes escaped segments.
func (c chat) url(segments ...string) string {
	return c.service + "/v3/conversations/" + url.PathEscape(c.id) + "/" + strings.Join(segments, "/")
}

// ref is the post's own URL.
func (c chat) ref(id string) surface.Ref { return surface.Ref(c.url("activities", url.PathEscape(id))) }

// Send posts one part.
func (a *App) Send(ctx context.Context, to surface.Address, _ string, part message.Message) (surface.Ref, error) {
	return a.send(ctx, to, render(part))
}

func (a *App) send(ctx context.Context, to surface.Address, content outgoing) (surface.Ref, error) {
	in, err := a.chatAt(ctx, to)
	if err != nil {
		return "", err
	}
	id, err := a.post(ctx, in, content)
	if !to.Public {
		if obstacleOf(err) == notInstalled { // the app was removed since the chat was stored
			if in, err = a.openChat(ctx, to.User); err != nil {
				return "", err
			}
			id, err = a.post(ctx, in, content)
		}
		a.noteReach(ctx, to.User, err)
	}
	if err != nil {
		return "", fmt.Errorf("post in Teams: %w", err)
	}
	return in.ref(id), nil
}

func (a *App) post(ctx context.Context, in chat, content outgoing) (id string, err error) {
	var posted struct{ ID string }
	err = a.connector.call(ctx, http.MethodPost, in.url("activities"), content, &posted)
	return posted.ID, err
}

func (a *App) chatAt(ctx context.Context, to surface.Address) (chat, error) {
	if !to.Public {
		route, err := a.routes.get(ctx, to.User)
		if err != nil || route.Conversation != "" {
			return chat{route.ServiceURL, route.Conversation}, err
		}
		return a.openChat(ctx, to.User)
	}
	route, err := a.routes.get(ctx, to.Channel)
	if err == nil && route.ServiceURL == "" {
		err = fmt.Errorf("this app has never heard from %s: %w", to.Channel, surface.ErrUndeliverable)
	}
	if to.Thread == "" {
		return chat{route.ServiceURL, to.Channel}, err
	}
	return chat{route.ServiceURL, to.Channel + threadMark + to.Thread}, err
}

// Update replaces a post.
func (a *App) Update(ctx context.Context, ref surface.Ref, _ string, part message.Message) error {
	return a.replace(ctx, ref, render(part))
}

func (a *App) replace(ctx context.Context, ref surface.Ref, content outgoing) (err error) {
	content.ID, err = url.PathUnescape(string(ref[strings.LastIndex(string(ref), "/")+1:]))
	if err != nil || content.ID == "" {
		return errors.Join(surface.ErrUndeliverable, fmt.Errorf("%q names no post in Teams", ref))
	}
	if err := a.connector.call(ctx, http.MethodPut, string(ref), content, nil); err != nil {
		return fmt.Errorf("update a post in Teams: %w", err)
	}
	return nil
}

func (a *App) remove(ctx context.Context, ref surface.Ref) error {
	return patiently(ctx, func() error { return a.connector.call(ctx, http.MethodDelete, string(ref), nil, nil) })
}

// respond posts what a click leads to, which nothing stores for another attempt.
func (a *App) respond(ctx context.Context, to surface.Address, content outgoing) error {
	return patiently(ctx, func() error {
		_, err := a.send(ctx, to, content)
		return err
	})
}

// Find never does, as a bot cannot list its posts. One whose fate is unknown is sent again.
func (a *App) Find(context.Context, surface.Address, string, time.Time) (surface.Ref, bool, error) {
	return "", false, nil
}

// Whisper writes to the person's own chat, as Teams has no passing messages.
func (a *App) Whisper(ctx context.Context, to surface.Address, text string) error {
	return a.respond(ctx, to.Private(), render(message.Message{Status: []message.Status{{Text: text}}}))
}
