package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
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
	names := a.namesIn(ctx, kept, self.UserID)
	for _, post := range kept {
		seconds, _ := strconv.ParseFloat(post.Timestamp, 64) // Slack wrote it
		encoded, _ := json.Marshal(post)                     // it was JSON before
		words := mentioned.ReplaceAllStringFunc(typedText(wordsOf(gjson.ParseBytes(encoded)), self.UserID, self.User), func(mention string) string {
			if name := names[mentioned.FindStringSubmatch(mention)[1]]; name != "" {
				return mention + " (" + name + ")"
			}
			return mention
		})
		remark := surface.Remark{
			Key: self.TeamID + ":" + at.Channel + ":" + post.Timestamp, User: post.User, Name: cmp.Or(names[post.User], post.Username),
			Own: post.BotID == self.BotID, At: time.Unix(int64(seconds), 0), Text: words,
		}
		if remark.Own && post.Metadata.EventType == metadataType {
			remark.Post, _ = post.Metadata.EventPayload["key"].(string)
		}
		for _, f := range post.Files {
			remark.Files = append(remark.Files, f.Name)
			remark.Attached = append(remark.Attached, attachments([]file{{f.ID, f.Name, int64(f.Size)}})...)
		}
		excerpt.Remarks = append(excerpt.Remarks, remark)
	}
	return excerpt, nil
}

var mentioned = regexp.MustCompile(`<@(\w+)>`)

// namesIn looks up the first few who write or are mentioned. The others, and any that fail, go by their ids.
func (a *App) namesIn(ctx context.Context, posts []slackgo.Message, self string) map[string]string {
	const most = 10
	var users []string
	add := func(user string) {
		if user != "" && user != self && len(users) < most && !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	for _, post := range posts {
		if post.BotID == "" {
			add(post.User)
		}
	}
	for _, post := range posts {
		for _, mention := range mentioned.FindAllStringSubmatch(unescape(post.Text), most) {
			add(mention[1])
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

// wordsOf reads a message with its attachments and without its buttons. Of an app's, it reads the blocks, as the text is only a preview.
func wordsOf(post gjson.Result) string {
	var words []string
	var collect func(key, value gjson.Result) bool
	collect = func(key, value gjson.Result) bool {
		switch {
		case key.Str == "actions", key.Str == "accessory", value.IsObject() && strings.HasSuffix(value.Get("type").Str, "actions"):
		case value.Type == gjson.JSON:
			value.ForEach(collect)
		case value.Str != "" && slices.Contains([]string{"text", "pretext", "title", "value"}, key.Str):
			words = append(words, value.Str)
		}
		return true
	}
	read := func(layout gjson.Result, otherwise string) string {
		words = nil
		collect(gjson.Result{}, layout)
		return cmp.Or(strings.Join(words, " "), otherwise)
	}
	lines := []string{post.Get("text").Str}
	if post.Get("bot_id").Str != "" {
		lines[0] = read(post.Get("blocks"), lines[0])
	}
	for _, attachment := range post.Get("attachments").Array() {
		lines = append(lines, read(attachment, attachment.Get("fallback").Str))
	}
	return strings.Join(lines, "\n")
}
