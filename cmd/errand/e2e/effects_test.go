package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

// boardTools keep tasks, each of which starts in the column "inbox".
func boardTools() []mcpfake.Tool {
	var columns sync.Map
	const schema = `{"type":"object","properties":{"id":{"type":"string"},"column":{"type":"string"}},"required":["id"]}`
	return []mcpfake.Tool{
		{Name: "get", ReadOnly: true, Schema: schema, Handler: func(call mcpfake.Call) mcpfake.Reply {
			id := gjson.GetBytes(call.Arguments, "id").Str
			if id == "gone" {
				return mcpfake.Reply{Text: "No such task", IsError: true}
			}
			column, _ := columns.LoadOrStore(id, "inbox")
			return mcpfake.Reply{Text: fmt.Sprintf(`{"id":%q,"title":"Secret plan %[1]s","column":%q}`, id, column)}
		}},
		{Name: "move", Schema: schema, Handler: func(call mcpfake.Call) mcpfake.Reply {
			columns.Store(gjson.GetBytes(call.Arguments, "id").Str, gjson.GetBytes(call.Arguments, "column").Str)
			return mcpfake.Reply{Text: "Moved"}
		}},
		{Name: "mail"},
		{Name: "invite", Handler: mcpfake.Says(`{"id":"E-9"}`)},
		{Name: "cancel", Schema: schema},
	}
}

const boardEffects = `effects: {mail: mail, invite: {view: meeting, undo: {tool: cancel, arguments: {id: "{result.id}", column: "{args.since?}"}}},
      move: {before: {tool: get, arguments: {id: "{args.id}"}}, undo: {tool: move, arguments: {id: "{args.id}", column: "{before.column}"}}}}`

// effectCases each have a person and an integration of their own. Those that only the gate decides run on Slack alone.
var effectCases = []struct {
	name, permissions string
	everywhere        bool
	run               func(*shop)
}{
	{"views", `{tools: {cancel: allow}}`, true, (*shop).mailAndMeeting},
	{"record", `{}`, true, (*shop).beforeAfterAndUndo},
	{"second", `{actions: approve, approvers: [lea@example.com]}`, true, (*shop).whatApproversSee},
	{"blind", `{}`, false, (*shop).withoutTheRecord},
	{"held", `{}`, false, (*shop).undoIsGated},
}

func TestCardsShowTheEffect(t *testing.T) {
	t.Parallel()
	for surface, join := range map[string]func(*harness.Office, string) harness.Chatter{
		"slack": (*harness.Office).SlackChatter, "teams": (*harness.Office).TeamsChatter, "web": (*harness.Office).WebChatter,
	} {
		t.Run(surface, func(t *testing.T) {
			t.Parallel()
			o := harness.New(t, "ERRAND_RATE_LIMIT=0").UseTeams()
			server := o.AddServer(mcpfake.Options{Tools: boardTools()})
			people, integrations := "people:\n  - {email: lea@example.com, name: Lea, timezone: Asia/Tokyo}\n", "integrations:\n"
			for _, c := range effectCases {
				people += fmt.Sprintf("  - {email: %s@example.com, name: Kim, timezone: Europe/Berlin}\n", c.name)
				integrations += fmt.Sprintf("  - {name: %s, title: Board, url: %q, auth: {type: token}, share: [%[1]s@example.com], permissions: %[3]s, %s,\n"+
					"    accounts: [{owner: company, name: Team, secret: team-key-%[1]s, share: [%[1]s@example.com]}]}\n", c.name, server.URL, c.permissions, boardEffects)
			}
			o.Open(people + integrations)
			lea, olga := join(o, "lea@example.com"), o.ClientOf("olga@example.com")
			lea.Write("help")
			for _, c := range effectCases {
				if email := c.name + "@example.com"; c.everywhere || surface == "slack" {
					o.Case(t, c.name, func(t *testing.T) {
						o.Model.SetScript(harness.Obedient)
						c.run(&shop{&talk{&campus{Office: o}, join(o, email), lea, t, email, len(server.Calls())}, server, c.name, lea, nil, olga})
					})
				}
			}
		})
	}
}

// shows waits for a card to be drawn with some words, as its record may come later.
func (s *shop) shows(card harness.Line, words string) harness.Line {
	s.Await("the card to show "+words, func() bool { return strings.Contains(s.now(card).Text, words) })
	return s.now(card)
}

const meeting = `{"subject":"Review","start":"2027-01-05T14:00","end":"2027-01-05T14:00:00Z","attendees":["ben@example.com","eve@evil.test"]}`

func (s *shop) mailAndMeeting() {
	card := s.card("mail", `{"to":["ben@example.com"],"bcc":["eve@evil.test"],"subject":"Payroll","body":"Attached.","importance":"high"}`)
	assertContainsAll(s.t, card.Text, "Bcc", "Subject", "Payroll", "importance", "high", "It goes to 1 address outside your organization: eve@evil.test")
	s.presses(card, "confirm")
	assert.Empty(s.t, s.now(card).Actions, "it has no inverse")

	card = s.card("invite", meeting)
	assertContainsAll(s.t, card.Text, "Guests", "Tue 5 Jan 2027, 14:00 CET", "Tue 5 Jan 2027, 15:00 CET", "outside your organization: eve@evil.test")
	s.presses(card, "confirm")
	done := s.now(card)
	assert.Contains(s.t, done.Text, "You can undo it with “Cancel” until")
	assert.Contains(s.t, wordsOf(s.presses(done, "undo")), "cancel ran with", "it is allowed, so it needs no card")
	assert.Equal(s.t, []string{`{"id":"E-9"}`}, s.sent("cancel"))
	assert.Contains(s.t, s.now(card).Text, "Undo: Done")
}

func (s *shop) beforeAfterAndUndo() {
	card := s.card("move", `{"id":"T-1","column":"doing"}`)
	assert.Regexp(s.t, `(?s)title \(on record\).*Secret plan T-1.*column \(before\).*inbox.*column \(after\).*doing`, card.Text)
	assert.Equal(s.t, []string{"call.finished done"}, s.Trail("record_get"))
	assert.NotContains(s.t, fmt.Sprint(s.LastPrompt().History), "Secret plan", "the record is for the card alone")

	s.me.Fill(card, "edit", map[string]string{"arg.id": "T-2", "arg.column": "done"})
	card = s.shows(card, "Secret plan T-2")
	assert.NotContains(s.t, card.Text, "T-1")
	s.Run("call", "--as", s.email, "record_move", `{"id":"T-2","column":"review"}`, "--yes")
	s.presses(card, "confirm")

	done := s.now(card)
	inverse := s.shows(s.offering("confirm", s.presses(done, "undo")), "Secret plan T-2")
	assert.Regexp(s.t, `(?s)column \(before\).*done.*column \(after\).*review.*You asked for this with Undo`, inverse.Text, "it goes back to what was there when the action ran")
	require.Len(s.t, s.sent("move"), 2)
	s.presses(inverse, "confirm")
	assert.Equal(s.t, `{"id":"T-2","column":"review"}`, s.sent("move")[2])
	assert.Contains(s.t, s.now(card).Text, "Undo: Done")
	assert.Empty(s.t, append(s.now(card).Actions, s.now(inverse).Actions...))
	for _, call := range s.server.Calls()[s.callsBefore:] {
		assert.Equal(s.t, "team-key-record", call.Token)
	}
}

func (s *shop) whatApproversSee() {
	s.presses(s.card("invite", meeting), "confirm")
	card := s.card("move", `{"id":"T-3","column":"done"}`)
	assert.Contains(s.t, card.Text, "Secret plan T-3")
	s.presses(card, "confirm")
	seen := s.BrowserOf("lea@example.com").Open(s.URL + "/waiting").Text
	assertContainsAll(s.t, seen, "Tue 5 Jan 2027, 22:00 JST", "outside your organization: eve@evil.test", "T-3", "shown only to the person who asked")
	assert.NotRegexp(s.t, "Secret plan|inbox", seen+wordsOf(s.lea.Lines()))
	if request := latest(s.lea, "T-3"); request.ID != "" { // the web chat gets none
		assert.Contains(s.t, latest(s.lea, "Review").Text, "22:00 JST")
		s.approves(s.lea, request)
		assert.True(s.t, s.now(card).Offers("undo"))
		assert.Empty(s.t, latest(s.lea, "T-3").Actions)
	}
}

func (s *shop) withoutTheRecord() {
	const without = "The card does not show what the record holds now"
	card := s.card("move", `{"id":"gone","column":"done"}`)
	assertContainsAll(s.t, card.Text, without, "No such task")
	s.presses(card, "confirm")
	assert.Len(s.t, s.sent("move"), 1)
	assert.Empty(s.t, s.now(card).Actions, "nobody knows where it was")

	hold := s.server.HoldBefore("get")
	assertContainsAll(s.t, s.card("move", `{"id":"T-4"}`).Text, without, "did not answer within 4 seconds")
	hold.Discard()

	reads := len(s.sent("get"))
	madeUp := s.card("move", `{"id":"https://evil.test/?pay\u0072oll"}`) // so the person has not written this address
	assertContainsAll(s.t, madeUp.Text, without, "a confirmation of its own")
	s.me.Fill(madeUp, "edit", map[string]string{"arg.column": "edited"})
	s.shows(madeUp, "edited")
	s.shows(madeUp, "a confirmation of its own")
	for permission, why := range map[string]string{"confirm": "a confirmation of its own", "deny": "blind_get"} {
		s.olga.Must("PATCH /integrations/blind/permissions", fmt.Sprintf(`{"reads": %q}`, permission))
		assertContainsAll(s.t, s.card("move", fmt.Sprintf(`{"id":%q}`, permission)).Text, without, why)
	}
	assert.Len(s.t, s.sent("get"), reads)
	assert.Equal(s.t, slices.Repeat([]string{"call.refused refused"}, 4), s.Trail("blind_get")[3:])
}

func (s *shop) undoIsGated() {
	finished := func(subject string) harness.Line {
		card := s.card("invite", fmt.Sprintf(`{"subject":%q,"since":"2027-01-05T14:00"}`, subject))
		s.presses(card, "confirm")
		return s.now(card)
	}
	done, late := finished("First"), finished("Second")
	s.lea.Press(done, "undo")
	s.isTold(s.lea, "Only Kim")

	s.olga.Must("PATCH /integrations/held/permissions", `{"tools": {"cancel": "deny"}}`)
	s.me.Press(done, "undo")
	s.isTold(s.me, "held_cancel")
	assert.Empty(s.t, finished("Third").Actions)
	s.olga.Must("PATCH /integrations/held/permissions", `{"tools": {"cancel": "allow"}}`)

	mine := s.ClientOf(s.email)
	own := mine.Must("POST /integrations/held/accounts", `{"secret": "own-key-held"}`).Get("id")
	s.me.Press(done, "undo")
	s.isTold(s.me, "is no longer the same")
	mine.Must("DELETE /accounts/" + own)
	s.Apply("people: [{email: " + s.email + ", timezone: Asia/Tokyo}]")
	s.me.Press(done, "undo")
	s.isTold(s.me, "time zone has changed")
	s.Apply("people: [{email: " + s.email + ", timezone: Europe/Berlin}]")
	require.Empty(s.t, s.sent("cancel"))

	s.me.Press(done, "undo")
	s.presses(done, "undo")
	s.isTold(s.me, "already asked")
	assert.Len(s.t, s.sent("cancel"), 1)

	s.Exec("UPDATE river_job SET scheduled_at = created_at, state = 'available' WHERE kind = 'call.undo_end'")
	s.Await("the offer to end", func() bool { return !s.now(late).Offers("undo") })
	s.me.Press(late, "undo")
	s.isTold(s.me, "no longer be undone")
	assert.Contains(s.t, s.now(done).Text, "Undo: Done")
}

func TestOfManyPressesOnUndoOneCounts(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		server := o.AddServer(mcpfake.Options{Tools: boardTools()})
		o.Open(fmt.Sprintf("integrations:\n  - {name: board, url: %q, share: [everyone], permissions: {tools: {cancel: allow}}, %s}", server.URL, boardEffects))
		k := &talk{campus: &campus{Office: o}, me: o.SlackChatter("ana@example.com"), t: t}
		card := k.offering("confirm", k.says("use board_invite "+meeting))
		k.presses(card, "confirm")
		done := k.now(card)
		k.after(func() {
			var presses sync.WaitGroup
			for range 6 {
				presses.Go(func() { k.me.Press(done, "undo") })
			}
			presses.Wait()
		})
		assert.Equal(t, []string{"call.started running", "call.finished done"}, o.Trail("board_cancel"))
		assert.Len(t, server.Calls(), 2)
	})
}

func TestTheDemoShowsAnEffectAndUndoesItInTheTerminal(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	say := func(line string) string { return o.Try("", "chat", "--demo", line).Stdout }
	assertContainsAll(t, say("run helpdesk_close_ticket id=T-101"), "subject (on record) = Cannot sign in", "status (before) = open", "status (after) = closed")
	offer := regexp.MustCompile(`“(undo \w+)”`).FindStringSubmatch(say("confirm"))
	require.NotNil(t, offer)
	assert.Contains(t, say("undo"), "helpdesk_close_ticket")
	assertContainsAll(t, say(offer[1]), "Reopen ticket", "T-101")
	assertContainsAll(t, say("confirm"), `"status": "open"`, "Undo: Done")
}

func TestAnEditorSaysWhatACardShows(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	server := o.AddServer(mcpfake.Options{Tools: boardTools()})
	o.Open(fmt.Sprintf(`{people: [{email: bea@example.com, role: builder}], integrations: [{name: board, title: Board, url: %q, owner: bea@example.com, share: [everyone]},
  {name: shop, kind: http, url: %[1]q, endpoints: [{name: get, method: GET, path: /a}, {name: put, method: PUT, path: /a}], effects: {put: {before: {tool: get}, undo: {tool: put}}}}]}`, server.URL))
	olga, bea := o.ClientOf("olga@example.com"), o.ClientOf("bea@example.com")
	for body, words := range map[string]string{
		`{"before": {"tool": "move"}}`:                                       "is an action",
		`{"undo": {"tool": "board_move"}}`:                                   "Write move",
		`{"undo": {"tool": "move", "arguments": {"id": "{before.column}"}}}`: "cannot be filled in here",
	} {
		assert.Contains(t, olga.Do("PUT /integrations/board/effects/move", body).Body, words)
	}
	assert.Contains(t, o.Try("integrations:\n  - name: board\n    effects:\n      move: {after: {a: \"{arg.a}\"}}", "apply", "-").Stderr, "line 4")
	bea.Must("PUT /integrations/board/effects/mail", `{"view": "mail"}`)
	assert.Equal(t, http.StatusConflict, bea.Do("PUT /integrations/board/effects/move", `{"undo": {"tool": "mail"}}`).Status, "it would run on other people's accounts")
	assert.JSONEq(t, `[{"tool":"mail","effect":{"view":"mail"}}]`, bea.Must("GET /integrations/board/effects").Get("items"))
	bea.Must("DELETE /integrations/board/effects/mail")
	assert.Equal(t, "[]", bea.Must("GET /integrations/board/effects").Get("items"))

	olga.Must("PUT /integrations/shop/endpoints/put", `{"name": "replace", "method": "PUT", "path": "/a"}`)
	assert.JSONEq(t, `[{"tool":"replace","effect":{"before":{"tool":"get"},"undo":{"tool":"replace"}}}]`, olga.Must("GET /integrations/shop/effects").Get("items"))

	browser := chromiumOf(t, o, "olga@example.com")
	browser.Open(o.URL + "/integrations/" + o.Column("SELECT id FROM integrations WHERE name = 'board'")[0] + "/tools")
	browser.Open(o.URL + browser.Until(`document.querySelector('a[href$="effect?tool=move"]').getAttribute("href")`))
	browser.Choose("The tool that reads the record", "get")
	browser.Type("before.arguments", `{"id": "{args.id}"`)
	browser.Choose("The tool that takes it back", "move")
	browser.Type("undo.arguments", `{"id": "{args.id}", "column": "{before.column}"}`)
	browser.Press("Save the card")
	browser.Await("This must be a JSON object")
	browser.Replace("before.arguments", `{"id": "{args.id}"}`)
	browser.Press("Save the card")
	browser.Await("Saved")
	browser.Look("effect")

	olga.Must("PUT /integrations/board/effects/invite", `{"view": "meeting"}`)
	olga.Must("POST /messages", fmt.Sprintf(`{"text": %q}`, "run board_invite "+meeting))
	olga.Must("POST /messages", `{"text": "run board_move id=T-1 column=done"}`)
	browser.Open(o.URL + "/waiting")
	assertContainsAll(t, browser.Await("Secret plan T-1"), "column (before)", "Guests")
	browser.Look("effect-cards")
	for _, id := range gjson.Parse(olga.Must("GET /conversations").Get("items.#.id")).Array() {
		olga.Must("DELETE /conversations/" + id.Str)
	}
	assert.Empty(t, o.Column("SELECT id FROM calls WHERE effect IS NOT NULL"), "a record goes with its conversation")
}
