package slack

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

func TestAnOverfullHomeTabDropsWholeSectionsAndKeepsItsLast(t *testing.T) {
	fake := slackfake.Start(t)
	app, ana := New(Config{BotToken: slackfake.BotToken, APIURL: fake.URL}), fake.AddUser(slackfake.User{})
	card := message.Message{
		Title: "<!channel> " + strings.Repeat("x", 500), Footer: "waits", Buttons: []message.Button{{Action: message.Confirm, ID: "1", Label: strings.Repeat("y", 200)}},
		Fields: []message.Field{{Label: "to", Value: "<@U1> \u202e argument"}},
	}
	page := message.Message{Sections: append(slices.Repeat([]message.Message{card}, 40), message.Message{Footer: "the end"})}
	require.Len(t, app.Split(page), 1)
	_, err := app.Send(t.Context(), surface.Address{User: ana.ID, Home: true}, "key", page)
	require.NoError(t, err)

	home := fake.WaitHome(ana, slackfake.Containing("the end"), slackfake.WithButton("confirm"))
	assert.Less(t, len(home.Buttons), 40)
	assert.Len(t, home.Buttons, strings.Count(home.Text, "argument"))
	assert.Empty(t, home.Pings)
}
