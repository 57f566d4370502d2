package turns

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"errand/approvals"
	"errand/bot/cards"
	"errand/bot/llm"
	"errand/bot/message"
	"errand/integrations/kind"
	"errand/models"
)

const paragraph = "\n\n"

// compose builds the answer from what the turn added to the history, so that it
// is the same after a crash. If the model did not finish, it also says which actions ran.
func (t *turn) compose(unfinished bool) (answer reply) {
	var texts []string
	for _, i := range t.own() {
		if i.Role == llm.Assistant && strings.TrimSpace(i.Text) != "" {
			texts = append(texts, i.Text)
		}
	}
	answer.Markdown = strings.TrimSpace(strings.Join(texts, paragraph))
	answer.Status = append(t.statuses(t.inherited, true), t.statuses(t.covered(), unfinished)...)
	t.cite(&answer)
	answer.personal = slices.ContainsFunc(t.own(), func(i item) bool {
		return i.Outcome != nil && (i.Outcome.NeedsAccount || i.Outcome.State == models.Waiting)
	})
	return answer
}

func (t *turn) waitsOnCard() bool {
	return slices.ContainsFunc(t.own(), func(i item) bool {
		return i.Outcome != nil && (i.Outcome.State == models.Waiting || i.Outcome.NeedsAccount)
	})
}

// statuses says what the person must know on Errand's word, and not the model's.
func (t *turn) statuses(items []item, withActions bool) (all []message.Status) {
	var told []string
	for at, i := range items {
		o := i.Outcome
		switch {
		case o == nil:
		case o.Alarming && o.Action && !o.NeedsAccount:
			all = append(all, t.standing(i))
		case o.Alarming:
			mended := slices.ContainsFunc(items[at:], func(later item) bool {
				return later.Outcome != nil && later.Outcome.Handle == o.Handle && later.Outcome.State == models.Done
			})
			if !mended && !slices.Contains(told, o.Integration) {
				all, told = append(all, t.standing(i)), append(told, o.Integration)
			}
		case withActions && o.Action && o.State != models.Refused:
			status := t.standing(i)
			status.Text = t.lang.T("chat.action_stands", "Tool", o.Tool, "Integration", o.Integration, "Standing", status.Text)
			all = append(all, status)
		}
	}
	return all
}

func (t *turn) standing(i item) message.Status {
	o := i.Outcome
	return cards.Standing(approvals.Outcome{
		State: o.State, Problem: o.Problem, NeedsAccount: o.NeedsAccount, Shown: models.Shown{Integration: o.Integration}, Result: kind.Result{Text: i.said()},
	}, t.lang)
}

// cite names the systems that answered, and links to their records: those that
// the answer mentions, or else the first few.
func (t *turn) cite(answer *reply) {
	const mostLinks, longestLabel = 5, 80
	var sources []string
	var links, mentioned []message.Link
	for _, i := range t.covered() {
		if i.Outcome == nil || i.Outcome.State != models.Done || i.Outcome.Integration == "" {
			continue
		}
		source := i.Outcome.Integration
		if !i.Outcome.Account.IsZero() {
			source += " (" + i.Outcome.Account.In(t.lang) + ")"
		}
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
		for _, link := range i.Outcome.Links {
			address, err := url.Parse(link.URL)
			if err != nil || slices.ContainsFunc(links, func(l message.Link) bool { return l.URL == link.URL }) {
				continue
			}
			links = append(links, message.Link{Label: between(cmp.Or(link.Title, address.Host+address.Path), 0, longestLabel), URL: link.URL})
			if id := path.Base(address.Path); link.Title != "" && strings.Contains(answer.Markdown, link.Title) || len(id) > 2 && strings.Contains(answer.Markdown, id) {
				mentioned = append(mentioned, links[len(links)-1])
			}
		}
	}
	if len(mentioned) > 0 {
		links = mentioned
	}
	if len(sources) > 0 {
		answer.Footer, answer.Links = t.lang.T("chat.sources", "Names", strings.Join(sources, ", ")), links[:min(len(links), mostLinks)]
	}
}

// showResults shows what the turn's calls returned, as they returned it.
func (t *turn) showResults() (answer reply) {
	var blocks []string
	answer.Status, answer.personal = t.statuses(t.inherited, true), t.compose(false).personal
	for _, i := range t.covered() {
		switch o := i.Outcome; {
		case o == nil, o.State == models.Waiting && o.Problem.IsZero():
		case i.said() == "":
			answer.Status = append(answer.Status, t.standing(i))
		default:
			blocks = append(blocks, cmp.Or(t.offers(i), codeBlock(i.said())))
			if o.State == models.Failed {
				answer.Status = append(answer.Status, message.Status{Tone: message.Bad, Text: t.lang.T("chat.tool_said_error", "Integration", o.Integration)})
			}
			if o.Long != nil && o.Long.Number < o.Long.Of {
				answer.Status = append(answer.Status, message.Status{Text: t.lang.T("chat.page", "Number", o.Long.Number, "Of", o.Long.Of)})
			}
		}
	}
	answer.Markdown = strings.Join(blocks, paragraph)
	if t.cite(&answer); isEmpty(answer.Message) && t.at.Public {
		answer.Status = []message.Status{{Tone: message.Pending, Text: t.lang.T("chat.card_sent")}}
		answer.harmless = true
	}
	return answer
}

// codeBlock shows text character for character, and JSON indented.
func codeBlock(text string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") == nil && indented.Len() < 3*len(text)+1000 {
		text = indented.String()
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
