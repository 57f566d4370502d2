package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/teams/teamsfake"
	"errand/cmd/errand/e2e/harness"
)

func TestThreadsInTeamsAreApartAndResultsStayPrivate(t *testing.T) {
	t.Parallel()
	o := harness.New(t).UseTeams().Open()
	ana := o.AddTeamsPerson(teamsfake.User{Email: "ana@example.com", NoApp: true})
	hold := holdModel(o, asked("slow"))
	first, second := ana.Mention(teamsfake.General, "slow"), ana.Mention(teamsfake.General, "quick")
	assert.Equal(t, "You said: quick", o.Teams.WaitPost(teamsfake.InThread(second)).Text)
	o.Teams.WaitCall(teamsfake.Typing)
	hold.Release()
	assert.Equal(t, "You said: slow", o.Teams.WaitPost(teamsfake.InThread(first)).Text)

	o.TeamsPostsAfter(func() { ana.Mention(teamsfake.GroupChat, readTicket) })
	assert.NotContains(t, harness.Only(t, o.Teams.Posts(teamsfake.In(teamsfake.GroupChat))).Text, "Printer")
	private := o.Teams.WaitPost(teamsfake.In(ana.Channel), teamsfake.Containing("Printer on fire"))
	assert.Equal(t, teamsfake.GroupChat, harness.Only(t, ana.Clicks(private, "share")).Channel)

	assert.Empty(t, o.TeamsPostsAfter(func() { ana.Post(teamsfake.GroupChat, "lunch?") }))
	for _, user := range []teamsfake.User{{Email: "olga@example.com", Outsider: true}, {Email: "guest@example.org", Guest: true}} {
		assert.NotContains(t, o.AddTeamsPerson(user).Asks("hello").Text, "You said")
	}
}

func TestAKeyIsTypedIntoADialogInTeams(t *testing.T) {
	t.Parallel()
	o := harness.New(t).UseTeams().Open(forEveryone)
	cleo := o.Cleo.InTeams()
	cleo.Says(readTicket)
	card := o.Teams.WaitPost(teamsfake.WithButton("enter_key"))

	cleo.Clicks(card, "connect")
	require.NotNil(t, cleo.Answer.Dialog)
	assert.Contains(t, harness.Only(t, cleo.Answer.Dialog.Buttons).URL, o.URL+"/connect/")

	cleo.Clicks(card, "enter_key")
	assert.Equal(t, "password", cleo.Answer.Dialog.Inputs[0].Style)
	cleo.Fills(map[string]string{"secret": harness.TeamKey})
	assert.Nil(t, cleo.Answer.Dialog)
	o.Teams.WaitPost(teamsfake.Containing("Printer on fire"))
	assert.NotContains(t, o.Log()+o.Teams.String(), harness.TeamKey)
}
