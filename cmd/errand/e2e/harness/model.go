package harness

import (
	"regexp"
	"strings"

	"errand/bot/llm"
	"errand/bot/llm/llmfake"
)

var (
	useLine = regexp.MustCompile(`(?m)^use (\S+) ?(.*)$`)
	news    = regexp.MustCompile(`(?s)\nOutcome: (\w+)\n<result[^\n]*\n(.*)\n</result`)
)

// Obedient is a model that keeps no state, so that it acts the same after a crash.
//
//	It reads                      and answers
//	lines of "use TOOL JSON"      with those calls, in one step
//	results                       "Result: TEXT" for each
//	the end of a card             "Outcome STATE: TEXT"
//	anything else                 "You said: TEXT"
func Obedient(r llmfake.Request) (reply llmfake.Reply) {
	const longestQuote = 2000
	quote := func(text string) string { return strings.ToValidUTF8(text[:min(len(text), longestQuote)], "") }
	for _, result := range r.Results() {
		reply.Text += "Result: " + quote(result.Text) + "\n\n"
	}
	if reply.Text != "" {
		return reply
	}
	if ended := news.FindStringSubmatch(r.Asked()); ended != nil {
		return llmfake.Say("Outcome " + ended[1] + ": " + quote(ended[2]))
	}
	_, said, _ := strings.Cut(r.Asked(), "\n") // the first line is the time
	for _, use := range useLine.FindAllStringSubmatch(said, -1) {
		reply.Calls = append(reply.Calls, llm.Call{Name: use[1], Arguments: use[2]})
	}
	if len(reply.Calls) == 0 {
		reply.Text = "You said: " + quote(said)
	}
	return reply
}

// LastPrompt returns the model's newest request.
func (o *Office) LastPrompt() llmfake.Request {
	o.t.Helper()
	requests := o.Model.Requests()
	if len(requests) == 0 {
		o.t.Fatal("the model has had no request")
	}
	return requests[len(requests)-1]
}
