package slack

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/message/markdown"
	"errand/bot/surface"
)

func pending(id, title, note string) message.Item {
	return message.Item{Title: title, Text: note, Buttons: []message.Button{
		{Action: message.Connect, ID: id, Label: "Connect", Tone: message.Good, URL: "https://errand.example.com/connect/" + id},
		{Action: message.RemindLater, ID: id, Label: "Remind me later"},
		{Action: message.NotNeeded, ID: id, Label: "I don't need this"},
	}}
}

func reminder() message.Message {
	return message.Message{
		Title: "Connect your accounts",
		Items: []message.Item{
			pending("a-1", "Calendar", "From Ana: We plan *all* shifts here from Monday. <!channel>"),
			pending("a-2", "Helpdesk", ""),
			{Title: "Wiki", Status: []message.Status{{Tone: message.Good, Text: "Connected as ben@example.com."}}},
		},
		Footer: "Only you can use the accounts that you connect.",
	}
}

func TestEachItemHasItsOwnButtons(t *testing.T) {
	o := newOffice(t).overHTTP()
	post := o.deliver(reminder())[0]
	assert.Contains(t, post.Text, "We plan *all* shifts here from Monday. <!channel>")
	assert.Empty(t, post.Pings)

	link := post.Button("connect", "Helpdesk")
	assert.Equal(t, "https://errand.example.com/connect/a-2", link.URL)
	assert.Equal(t, http.StatusOK, o.ana.ClickValue(post, "connect", link.Value))
	assert.Equal(t, http.StatusOK, o.ana.ClickValue(post, "remind_later", "a-1"))
	assert.Equal(t, []surface.Click{
		{At: o.dm(), Action: message.Connect, ID: "a-2"},
		{At: o.dm(), Action: message.RemindLater, ID: "a-1"},
	}, o.inbox.clicked())
}

func TestAButtonOpensOnlyWebPages(t *testing.T) {
	o := newOffice(t)
	for _, url := range []string{"slack://open", "mailto:a@example.com", "/connect", "https://example.com/" + strings.Repeat("a", markdown.MaxURLBytes)} {
		post := o.deliver(message.Message{Buttons: []message.Button{{Action: message.Connect, ID: "1", URL: url}}})[0]
		assert.Empty(t, post.Buttons[0].URL)
	}
}

func TestManyItemsAreSplitBetweenItems(t *testing.T) {
	for count, posts := range map[int]int{message.CardItems: 1, message.CardItems + 1: 2, 25: 3} {
		m := reminder()
		m.Items = nil
		for i := range count {
			m.Items = append(m.Items, pending(fmt.Sprintf("%036d", i), fmt.Sprint("Integration ", i), strings.Repeat("n", 300)))
		}
		var kept []message.Item
		for _, part := range split(m) {
			kept = append(kept, part.Items...)
		}
		assert.Equal(t, m.Items, kept)
		assert.Len(t, newOffice(t).deliver(m), posts, "%d items", count)
	}
}

func TestAnItemThatNoPostHoldsLosesNothing(t *testing.T) {
	note := numbered("word%d ", 4000)
	posts := newOffice(t).deliver(message.Message{Items: []message.Item{pending("a-1", "Calendar", note)}})
	require.Greater(t, len(posts), 1)
	assert.Equal(t, strings.Fields("Calendar "+note), strings.Fields(shown(posts)))
	assert.Len(t, posts[len(posts)-1].Buttons, 3)
}
