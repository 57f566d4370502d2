package slack

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

func TestSomeoneWhoNeverWroteIsRemindedWithoutOpeningADM(t *testing.T) {
	o := newOffice(t)
	user, found, err := o.Locate(t.Context(), "Ana@Example.com")
	require.NoError(t, err)
	assert.Equal(t, surface.Profile{Email: "ana@example.com", Name: "Ana Lang", Language: "de-DE", Timezone: "Europe/Berlin"}, found)

	ref, err := o.Send(t.Context(), surface.Address{User: user}, "key", reminder())
	require.NoError(t, err)
	require.NoError(t, o.Update(t.Context(), ref, "key", answer("All connected.")))
	o.slack.WaitPost(slackfake.In(o.ana.Channel), slackfake.Containing("All connected."))
	assert.Empty(t, o.slack.Calls("conversations.open"))
}

func TestLocateSaysWhetherToTryAgain(t *testing.T) {
	o := newOffice(t)
	locate := func(email string) error {
		_, _, err := o.Locate(t.Context(), email)
		require.Error(t, err)
		return err
	}
	o.slack.AddUser(slackfake.User{Email: "gone@example.com", Deactivated: true})
	assert.ErrorIs(t, locate("gone@example.com"), surface.ErrUndeliverable)
	assert.ErrorIs(t, locate("nobody@example.com"), surface.ErrUndeliverable)
	o.slack.Refuse("users.info", "user_not_visible")
	assert.ErrorIs(t, locate(o.ana.Email), surface.ErrUndeliverable)

	for _, method := range []string{"users.lookupByEmail", "users.info"} {
		o.slack.Throttle(method, 7*time.Second)
		assert.Equal(t, surface.ThrottledError{RetryAfter: 7 * time.Second}, locate(o.ana.Email))
		o.slack.Refuse(method, "missing_scope")
		assert.NotErrorIs(t, locate(o.ana.Email), surface.ErrUndeliverable)
	}
}
