package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"errand/bot/surface"
)

var _ surface.ThreadReader = (*App)(nil)

// ReadThread takes timestamps for marks, which sort as text.
func (a *App) ReadThread(ctx context.Context, at surface.Address, after, before string, most int) (excerpt surface.Excerpt, err error) {
	const mostPages = 10
	self, err := a.self(ctx)
	if err != nil {
		return excerpt, err
	}
	var kept []slackgo.Message
	ask := &slackgo.GetConversationRepliesParameters{ChannelID: at.Channel, Timestamp: at.Thread, Oldest: after, Latest: before, Limit: pageSize, IncludeAllMetadata: true}
	for page := 0; page < mostPages && (page == 0 || ask.Cursor != ""); page++ {
		var posts []slackgo.Message
		if posts, _, ask.Cursor, err = a.api.GetConversationRepliesContext(ctx, ask); err != nil {
			return excerpt, failure("conversations.replies", err)
		}
		for _, post := range posts {
			// The thread's first message comes with every page.
			if post.Timestamp > after && post.Timestamp < before {
				kept, after = append(kept, post), post.Timestamp
			}
		}
		if over := len(kept) - most; over > 0 {
			kept, excerpt.Gaps = slices.Delete(kept, 1, 1+over), true
		}
	}
	excerpt.Gaps = excerpt.Gaps || ask.Cursor != ""
	names := a.namesIn(ctx, kept)
	for _, post := range kept {
		seconds, _ := strconv.ParseFloat(post.Timestamp, 64) // Slack wrote it
		remark := surface.Remark{
			Key: self.TeamID + ":" + at.Channel + ":" + post.Timestamp, User: post.User, Name: cmp.Or(names[post.User], post.Username),
			Own: post.BotID == self.BotID, At: time.Unix(int64(seconds), 0), Text: typedText(wordsOf(post), self.UserID, self.User),
		}
		if remark.Own && post.Metadata.EventType == metadataType {
			remark.Post, _ = post.Metadata.EventPayload["key"].(string)
		}
		for _, f := range post.Files {
			remark.Files = append(remark.Files, f.Name)
		}
		excerpt.Remarks = append(excerpt.Remarks, remark)
	}
	return excerpt, nil
}

// namesIn looks up the first few writers. The others, and any that fail, go by their ids.
func (a *App) namesIn(ctx context.Context, posts []slackgo.Message) map[string]string {
	const most = 10
	var users []string
	for _, post := range posts {
		if post.BotID == "" && post.User != "" && len(users) < most && !slices.Contains(users, post.User) {
			users = append(users, post.User)
		}
	}
	found := make([]surface.Profile, len(users))
	var lookups errgroup.Group
	for at, user := range users {
		lookups.Go(func() (err error) {
			found[at], err = a.profileOf(user)(ctx)
			return err
		})
	}
	_ = lookups.Wait()
	names := map[string]string{}
	for at, user := range users {
		names[user] = found[at].Name
	}
	return names
}

// wordsOf reads an app's blocks and attachments, as its text is only a preview.
func wordsOf(post slackgo.Message) string {
	if post.BotID == "" {
		return post.Text
	}
	var words []string
	var collect func(key, value gjson.Result) bool
	collect = func(key, value gjson.Result) bool {
		if value.Type == gjson.JSON {
			value.ForEach(collect)
		} else if value.Str != "" && slices.Contains([]string{"text", "pretext", "title", "value"}, key.Str) {
			words = append(words, value.Str)
		}
		return true
	}
	if len(post.Blocks.BlockSet) == 0 {
		words = append(words, post.Text)
	}
	layout, _ := json.Marshal([]any{post.Blocks, post.Attachments}) // it was JSON before
	gjson.ParseBytes(layout).ForEach(collect)
	return cmp.Or(strings.Join(words, " "), post.Text)
}
