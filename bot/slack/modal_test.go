package slack

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

func keyForm() message.Form {
	return message.Form{
		Action: message.EnterKey, ID: "prompt-1",
		Title: "Connect Helpdesk",
		Intro: "Your key goes only to helpdesk.example.com. Nobody can read it back.",
		Inputs: []message.Input{
			{Name: "secret", Label: "API key", Help: "You find it under Profile → API keys.", Secret: true},
			{Name: "name", Label: "Name of this account", Optional: true},
		},
		Submit: "Connect", Cancel: "Cancel",
	}
}

// open has Ana press a button that opens a form.
func (o *office) open(form message.Form) slackfake.Modal {
	o.t.Helper()
	o.inbox.locked(func() {
		o.inbox.onClick = func(ctx context.Context, click surface.Click) {
			assert.NoError(o.t, click.Open(ctx, form))
			assert.ErrorContains(o.t, click.Open(ctx, form), "exchanged_trigger_id")
		}
	})
	o.ana.Click(o.deliver(openCard())[0], "confirm")
	require.Len(o.t, o.slack.Modals(o.ana), 1)
	return o.slack.WaitModal(o.ana)
}

func TestAModalMatchesItsGoldenFile(t *testing.T) {
	assertGolden(t, "modal-key", newOffice(t).overHTTP().open(keyForm()).View)
}

func TestAFormStaysOpenUntilItHasNoFaults(t *testing.T) {
	for name, connect := range map[string]func(*office){"HTTP": func(o *office) { o.overHTTP() }, "socket": func(o *office) { o.listen() }} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			connect(o)
			modal := o.open(keyForm())

			o.inbox.locked(func() { o.inbox.faults = map[string]string{"": "Expired.", "secret": "Refused.", "name": "Taken."} })
			faults, _ := o.ana.Submit(modal, map[string]string{"secret": "wrong", "name": "Work"})
			assert.Equal(t, map[string]string{"secret": "Expired. Refused.", "name": "Taken."}, faults)
			assert.Len(t, o.slack.Modals(o.ana), 1)

			o.inbox.locked(func() { o.inbox.faults = nil })
			faults, status := o.ana.Submit(modal, map[string]string{"secret": " a&amp;<b>+c "})
			assert.Empty(t, faults)
			assert.Equal(t, http.StatusOK, status)
			assert.Empty(t, o.slack.Modals(o.ana))
			o.inbox.locked(func() {
				assert.Equal(t, surface.Submission{
					User: o.ana.ID, Action: message.EnterKey, ID: "prompt-1", Values: map[string]string{"secret": " a&amp;<b>+c ", "name": ""},
				}, o.inbox.submissions[1])
			})
		})
	}
}

func TestAFormThatIsNotStoredStaysOpen(t *testing.T) {
	o := newOffice(t).overHTTP()
	modal := o.open(keyForm())
	o.inbox.fail(errors.New("disk full"))
	_, status := o.ana.Submit(modal, map[string]string{"secret": "key"})
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Len(t, o.slack.Modals(o.ana), 1)
}

func TestAnErrorQuotesNothingThatWasTyped(t *testing.T) {
	const payload = `{"type":"view_submission","user":{"id":"U1"},"view":{"callback_id":"enter_key",
		"blocks":[{"type":"input","block_id":"secret"},{"type":"input","block_id":"name"}],
		"state":{"values":{"secret":{"value":{"value":"Bearer ana-s3cret\n"}},"name":{"value":{"value":"ana"}}}}}}`
	_, err := New(Config{}).takeInteraction(t.Context(), &recorder{err: errors.New(`cannot store "ana-s3cret"`)}, []byte(payload))
	assert.EqualError(t, err, `take form enter_key: cannot store "•"`)
}

func TestAnyTextMakesAModalThatSlackAccepts(t *testing.T) {
	o := newOffice(t).overHTTP()
	for _, text := range []string{"", " \n", "<!channel> *a*", strings.Repeat("😀 ü", 2000)} {
		o.open(message.Form{
			Action: message.EnterKey, Title: text, Intro: text, Submit: text, Cancel: text,
			Inputs: []message.Input{{Name: "secret", Label: text, Help: text, Multiline: true}},
		})
	}
}

func TestALongTitleIsRepeatedInFull(t *testing.T) {
	form := keyForm()
	form.Title = "Mit Kundendienst Süddeutschland verbinden"
	modal := newOffice(t).overHTTP().open(form)
	assert.Equal(t, "Mit Kundendienst Süddeu…", modal.Title)
	assert.Equal(t, form.Title+"\n"+form.Intro, modal.Text)
}
