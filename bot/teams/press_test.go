package teams

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/bot/teams/teamsfake"
)

func withButton(action message.Action, url string) message.Message {
	return message.Message{Title: "Close", Buttons: []message.Button{{Action: action, ID: "c1", Label: "Press", URL: url}}}
}

func TestAClickNamesWhoClickedAndItsNoteReachesOnlyThem(t *testing.T) {
	n := newOffice(t)
	card, ben := n.show(t, withButton(message.Confirm, "")), n.AddUser(teamsfake.User{})
	n.click = func(click surface.Click) {
		assert.Equal(t, []any{ben.ID, message.Confirm, "c1"}, []any{click.At.User, click.Action, click.ID})
		click.Tell("Not yours")
	}
	assert.Equal(t, teamsfake.Answer{Status: http.StatusOK, Note: "Not yours"}, ben.Click(card, "confirm"))
	assert.Len(t, n.Posts(), 1)

	assert.Equal(t, http.StatusOK, ben.ClickAsMessage(card, "confirm"))
	assert.Equal(t, "Not yours", n.WaitPost(teamsfake.In(ben.Channel)).Text)
	assert.Len(t, n.heard(), 1, "a click is no message")

	n.failure = errors.New("the disk is full")
	assert.Equal(t, http.StatusServiceUnavailable, ben.Click(card, "confirm").Status)
}

func TestALinkThatMustBeClickedFirstShowsOnlyIfTheClickIsTaken(t *testing.T) {
	n := newOffice(t)
	card := n.show(t, withButton(message.Connect, "https://errand.example/connect/1"))
	n.click = func(surface.Click) {}
	assert.Equal(t, "https://errand.example/connect/1", n.ana.Click(card, "connect").Dialog.Button("open", "").URL)
	n.click = func(click surface.Click) { click.Tell("Not yours") }
	assert.Equal(t, "Not yours", n.ana.Click(card, "connect").Note)
}

var everyInput = message.Form{Action: message.Edit, ID: "c1", Title: "Book", Intro: "Books a room.", Submit: "Save", Inputs: []message.Input{
	{Name: "action", Label: "Room", Value: "Attic", Help: "As on its door"},
	{Name: "seats", Kind: message.Number, Value: "9007199254740993"},
	{Name: "day", Kind: message.Date, Optional: true},
	{Name: "lunch", Kind: message.OneOf, Optional: true, Value: "y", Options: []message.Option{{Value: "y", Label: "Yes"}, {Value: "n", Label: "No"}}},
	{Name: "needs", Kind: message.SeveralOf, Value: "0,1", Options: []message.Option{{Value: "0", Label: "Beamer"}, {Value: "1", Label: "Board"}}},
	{Name: "key", Secret: true},
}}

func TestAFormComesBackWithItsFaultsOnAnyProcessButNeverWithItsSecret(t *testing.T) {
	n := newOffice(t)
	n.click = func(click surface.Click) { assert.NoError(t, click.Open(t.Context(), everyInput)) }
	dialog := n.ana.Click(n.show(t, withButton(message.Edit, "")), "edit").Dialog
	n.restart()
	n.submit = func(form surface.Submission) map[string]string {
		assert.Equal(t, surface.Submission{User: n.ana.ID, Action: message.Edit, ID: "c1", Values: map[string]string{
			"action": "Cellar", "seats": "9007199254740993", "day": "", "lunch": "", "needs": "0,1", "key": "hunter2",
		}}, form)
		return map[string]string{"seats": "Too many", "": "Try again"}
	}
	dialog = n.ana.Submit(*dialog, map[string]string{"action": "Cellar", "lunch": noChoice, "key": "hunter2"}).Dialog
	require.NotNil(t, dialog)
	assert.Regexp(t, `(?s)Try again.*Too many`, dialog.Text)
	assert.Equal(t, "Cellar", dialog.Inputs[0].Value)
	assert.NotContains(t, dialog.Raw, "hunter2")

	n.submit = func(surface.Submission) map[string]string { return nil }
	assert.Equal(t, teamsfake.Answer{Status: http.StatusOK}, n.ana.Submit(*dialog, nil))
}

func TestWithoutADialogAFormIsACardThatGoesOnceSent(t *testing.T) {
	n := newOffice(t)
	n.click = func(click surface.Click) { assert.NoError(t, click.Open(t.Context(), everyInput)) }
	n.submit = func(surface.Submission) map[string]string { return nil }
	n.ana.ClickAsMessage(n.show(t, withButton(message.Edit, "")), "edit")
	n.ana.Submit(n.WaitPost(teamsfake.Containing("Books a room.")), nil)
	assert.Len(t, n.Posts(), 1)
}
