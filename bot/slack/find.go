package slack

import (
	"context"
	"strconv"
	"time"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

const (
	metadataType = "errand_post"
	// clockSkew is how far Slack's clock may be behind ours; signatures allow as much.
	clockSkew = 5 * time.Minute
	pageSize  = 200
)

func stamp(key string) slackgo.MsgOption {
	return slackgo.MsgOptionMetadata(slackgo.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{"key": key}})
}

// Find looks through the conversation for the app's own post with this key.
func (a *App) Find(ctx context.Context, to surface.Address, key string, since time.Time) (surface.Ref, bool, error) {
	if to.Home {
		return "", false, nil // publishing again does no harm
	}
	self, err := a.self(ctx)
	if err != nil {
		return "", false, err
	}
	if to.Channel, err = a.channel(ctx, to); err != nil {
		return "", false, err
	}
	oldest := strconv.FormatInt(max(since.Add(-clockSkew).Unix(), 0), 10)
	for cursor := ""; ; {
		posts, next, err := a.page(ctx, to, oldest, cursor)
		if err != nil {
			return "", false, err
		}
		for _, post := range posts {
			if post.BotID == self.BotID && post.Metadata.EventType == metadataType && post.Metadata.EventPayload["key"] == key {
				return refTo(to.Channel, post.Timestamp), true, nil
			}
		}
		if next == "" || next == cursor {
			return "", false, nil
		}
		cursor = next
	}
}

func (a *App) page(ctx context.Context, in surface.Address, oldest, cursor string) (posts []slackgo.Message, next string, err error) {
	if in.Thread != "" {
		posts, _, next, err = a.api.GetConversationRepliesContext(ctx, &slackgo.GetConversationRepliesParameters{
			ChannelID: in.Channel, Timestamp: in.Thread, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		// A reply to a message that was deleted lands in the channel itself.
		if refusal(err).Err != "thread_not_found" {
			return posts, next, failure("conversations.replies", err)
		}
	}
	history, err := a.api.GetConversationHistoryContext(ctx, &slackgo.GetConversationHistoryParameters{
		ChannelID: in.Channel, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err == nil && !history.Ok {
		err = errNoResult
	}
	if err != nil {
		return nil, "", failure("conversations.history", err)
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}

func (a *App) hasReplies(ctx context.Context, channel, thread string) bool {
	posts, _, _, err := a.api.GetConversationRepliesContext(ctx, &slackgo.GetConversationRepliesParameters{
		ChannelID: channel, Timestamp: thread, Limit: 2,
	})
	return err == nil && len(posts) > 1
}

// channel opens the person's DM if the address names no other place.
func (a *App) channel(ctx context.Context, to surface.Address) (string, error) {
	if to.Channel != "" {
		return to.Channel, nil
	}
	opened, _, _, err := a.api.OpenConversationContext(ctx, &slackgo.OpenConversationParameters{Users: []string{to.User}})
	if err == nil && opened == nil {
		err = errNoResult
	}
	if err != nil {
		return "", failure("conversations.open", err)
	}
	return opened.ID, nil
}
