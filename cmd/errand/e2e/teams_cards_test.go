package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/teams/teamsfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/integrations/oauth/oauthfake"
)

const hostile = "<img src=x> **b** [a](javascript:x) ![i](https://e.example/i.png) <at>All</at> {{DATE(2027-01-01T00:00:00Z)}} ${x} \u202e"

func jsonText(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// The stand-in has checked each card's size, and that it holds nothing which is read as Markdown.
func TestEveryKindOfCardPassesMicrosoftsRenderer(t *testing.T) {
	t.Parallel()
	browser := peers.StartChromium(t)
	c := newCampus(t, harness.New(t).UseTeams(), oauthfake.Options{}, calendarGuard)
	odd := c.AddServer(mcpfake.Options{Tools: []mcpfake.Tool{
		{Name: "book", Description: "Books a room.", Schema: bookingSchema},
		{Name: "odd", Description: strings.Repeat(hostile, 20), Handler: mcpfake.Says(hostile), Schema: fmt.Sprintf(
			`{"type":"object","properties":{%s:{"type":"string","description":%[1]s},"pick":{"title":%[1]s,"enum":[%[1]s,"b","c","d","e","f"]},"text":{"type":"string"}}}`, jsonText(hostile))},
	}})
	withAskingServer(t, c.Office)
	c.Apply("workspace: {working_hours: always}\n" + calendarAt(c.calendar.URL, "auth: {type: oauth}"))
	c.Apply(everyoneGets("rooms", `title: "<b>R</b> [a](b)", url: `+odd.URL))
	c.Apply(forEveryone)
	asker := c.AddTeamsPerson(teamsfake.User{Email: "asker@example.com", Name: "<at>All</at> **Al**"})
	asker.Says("help")

	for _, lang := range []string{"en", "de"} {
		kim := c.AddTeamsPerson(teamsfake.User{Email: lang + "@example.com", Name: "Kim <at>All</at>", Locale: lang})
		var cards []json.RawMessage
		keep := func(posts ...teamsfake.Post) {
			for _, post := range posts {
				if post.Card != nil {
					cards = append(cards, post.Card)
				}
			}
		}
		opens := func(post teamsfake.Post, action string) {
			kim.Answer = kim.Click(post, action)
			require.NotNil(t, kim.Answer.Dialog, action)
			keep(*kim.Answer.Dialog)
		}
		draw := func(name string) {
			assert.NotEmpty(t, cards, name)
			browser.DrawCards(cards...)
			browser.Save("cards-" + name + "-" + lang)
			cards = nil
		}

		keep(c.TeamsPostsAfter(func() { kim.Install() })...)
		keep(kim.Says(readTicket)...)
		opens(c.Teams.WaitPost(teamsfake.In(kim.Channel), teamsfake.WithButton("enter_key")), "enter_key")
		keep(kim.Fills(map[string]string{"secret": harness.TeamKey})...)
		c.Apply(calendarWith("assign: [" + kim.Email + "], assign_note: " + jsonText(hostile[:80])))
		reminder := c.Teams.WaitPost(teamsfake.In(kim.Channel), teamsfake.WithButton("not_needed"))
		keep(reminder)
		opens(reminder, "connect")
		opens(reminder, "not_needed")
		for _, command := range []string{"accounts", "link", "tools odd"} {
			keep(kim.Says(command)...)
		}
		draw("accounts")

		booking := kim.GetsCard(`use rooms_book {"room":"Attic","seats":2,"needs":["board"],"notes":"two\n  lines"}`)
		keep(booking)
		opens(booking, "stand")
		opens(booking, "edit")
		kim.Fills(map[string]string{"arg.seats": "0"})
		keep(*kim.Answer.Dialog)
		kim.Clicks(booking, "confirm")
		shared := kim.GetsCard(closeTickets(3))
		kim.Clicks(shared, "reject")
		keep(c.NowInTeams(booking), c.NowInTeams(shared))
		draw("actions")

		nasty := kim.GetsCard(fmt.Sprintf(`use rooms_odd {%s:%[1]s,"text":%s}`, jsonText(hostile), jsonText(strings.Repeat("W", 150)+strings.Repeat("a  b  ", 40)+strings.Repeat("\u200b", 9000))))
		keep(nasty)
		opens(c.Teams.WaitPost(teamsfake.In(kim.Channel), teamsfake.WithButton("run_tool")), "run_tool")
		keep(kim.Clicks(nasty, "confirm")...)
		keep(c.NowInTeams(nasty))
		draw("hostile")

		c.Apply(fmt.Sprintf("integrations: [{name: vault, url: %q, share: [%s], permissions: {actions: approve, approvers: [%s]}}]", odd.URL, asker.Email, kim.Email))
		asked := asker.GetsCard(`use vault_odd {"text":` + jsonText(hostile+strings.Repeat("long ", 2000)) + `}`)
		asker.Answer = asker.Click(asked, "reason")
		keep(asked, *asker.Answer.Dialog)
		asker.Fills(map[string]string{"reason": hostile})
		request := c.Teams.WaitPost(teamsfake.In(kim.Channel), teamsfake.WithButton("approve"))
		keep(request, c.NowInTeams(asked))
		opens(request, "reject")
		kim.Fills(map[string]string{"reason": hostile})
		keep(c.NowInTeams(request), c.NowInTeams(asked))
		draw("approvals")

		c.Model.SetScript(llmfake.Sequence(llmfake.Say("# Tickets\n\n1. one\n   - *two* `three`\n\n> quoted\n\n" + report)))
		answer := kim.Asks("tell me")
		keep(answer, *kim.Rate(answer, "dislike").Dialog, *kim.Rate(answer, "like").Dialog)
		c.Model.SetScript(harness.Obedient)
		keep(kim.Says("help")...)
		keep(c.TeamsPostsAfter(func() { kim.Mention(teamsfake.General, readTicket) })...)
		kim.Says("new") // or what it has read would put a card first
		kim.DM(askMe)
		question := c.Teams.WaitPost(teamsfake.In(kim.Channel), teamsfake.WithButton("answer"))
		keep(question)
		opens(question, "answer")
		kim.Clicks(question, "decline")
		draw("answers")

		keep(kim.Clicks(kim.GetsCard(`use rooms_odd {"text":`+jsonText(strings.Repeat("😀\u200b<", 6000))+`}`), "show_all")...)
		assert.Greater(t, len(cards), 1)
		browser.DrawCards(cards...)
	}
}
