package turns

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"errand/approvals"
	"errand/bot/commands"
	"errand/bot/llm"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

// order is a command that calls tools, or the reason why it cannot.
type order struct {
	calls []llm.Call
	// said stands in the history in place of the person's message.
	said string
	// follow has the model act on the result, which is a prompt.
	follow  bool
	problem error
	usage   string
}

// order reads a command that calls tools. With a model, a sentence such as
// "run the numbers" is left to it.
func (t *turn) order(command commands.Command, hasModel bool) (o order, ok bool) {
	name, rest := commands.Word(command.Rest)
	switch source := t.view.Source(strings.ToLower(name)); command.Verb {
	case commands.Run:
		return t.orderRun(strings.Trim(name, "`"), rest), !hasModel || strings.Contains(name, "_") || name == ""
	case commands.More:
		return t.orderMore()
	case commands.Resources:
		return t.orderRole(kind.ListResources, source, struct{}{}), name == "" || source != nil && rest == ""
	case commands.Prompts:
		return t.orderRole(kind.ListPrompts, source, struct{}{}), name == "" || source != nil && rest == ""
	case commands.Resource:
		return t.orderRole(kind.ReadResource, source, map[string]string{"uri": rest}), source != nil
	case commands.Prompt:
		return t.orderPrompt(source, rest), source != nil
	}
	return o, false
}

func (t *turn) orderRun(name, rest string) order {
	if name == "" {
		return order{problem: locales.E("run.which_tool")}
	}
	tool, known := approvals.Lookup(t.view, name)
	if !known {
		const candidates = 10
		alike := slices.DeleteFunc(approvals.Search(t.view, name, candidates), func(tool approvals.Usable) bool {
			return !strings.EqualFold(tool.Handle, name) && !strings.EqualFold(tool.Name, name)
		})
		switch _, denied := t.view.Tool(name); {
		case denied != nil:
			return order{calls: []llm.Call{{Name: name, Arguments: "{}"}}} // the gate refuses and audits it
		case len(alike) != 1:
			return order{problem: locales.E("gate.unknown_tool", "Tool", name), usage: t.suggest(name).Markdown}
		}
		tool = alike[0]
	}
	arguments, err := commands.Arguments(rest, tool.Schema)
	return order{calls: []llm.Call{{Name: tool.Handle, Arguments: string(arguments)}}, problem: err, usage: codeBlock(commands.Usage(tool.Handle, tool.Schema))}
}

// orderMore turns the page of the result that the person has just seen.
func (t *turn) orderMore() (order, bool) {
	for _, i := range slices.Backward(t.history.items) {
		if i.Turn == t.row.ID {
			continue
		}
		if i.Outcome == nil || i.Outcome.Long == nil || i.Outcome.Long.Number == i.Outcome.Long.Of {
			break
		}
		arguments := `{"id":"` + string(i.Outcome.Long.Result) + `","page":` + strconv.Itoa(i.Outcome.Long.Number+1) + `}`
		return order{calls: []llm.Call{{Name: access.ReadResult, Arguments: arguments}}}, true
	}
	return order{}, false
}

// orderRole calls the tool that has a role, in one integration or in all.
func (t *turn) orderRole(role kind.Role, only *access.Source, arguments any) (o order) {
	const most = 10
	encoded, _ := json.Marshal(arguments) // strings always encode
	for tool := range approvals.Tools(t.view) {
		if tool.Role == role && (only == nil || only == tool.Source) {
			o.calls = append(o.calls, llm.Call{Name: tool.Handle, Arguments: string(encoded)})
		}
	}
	switch {
	case len(o.calls) == 0:
		o.problem = locales.E("run.none_offered")
	case len(o.calls) > most:
		o.problem = locales.E("run.which_integration")
	}
	return o
}

func (t *turn) orderPrompt(source *access.Source, text string) order {
	request := struct {
		Name      string            `json:"name"`
		Arguments map[string]string `json:"arguments"`
	}{Arguments: map[string]string{}}
	request.Name, text = commands.Word(text)
	pairs, err := commands.Pairs(text)
	if err != nil {
		return order{problem: err}
	}
	for _, pair := range pairs {
		request.Arguments[pair.Key] = pair.Value
	}
	o := t.orderRole(kind.GetPrompt, source, request)
	o.follow = true
	return o
}

// asked counts an order's entries before its results: the message and its calls.
const asked = 2

// place writes an order into the history as a model would, and runs it, so that
// it takes the same path, and so that a model can be asked about the result.
func (t *turn) place(ctx context.Context, o order, box toolbox) error {
	if len(t.own()) == 0 {
		for index := range o.calls {
			o.calls[index].ID = "call_" + string(models.DeriveID(string(t.row.ID), strconv.Itoa(index)))
		}
		request := t.spoken(t.row.CreatedAt, t.row.Input.Text, "")
		if o.said != "" {
			request = t.stamped(t.row.CreatedAt, o.said)
		}
		if t.add(request); len(o.calls) > 0 {
			t.add(item{Entry: llm.Entry{Role: llm.Assistant, Calls: o.calls}})
		}
	}
	if len(o.calls) == 0 || len(t.own()) != asked {
		return nil
	}
	return t.runCalls(ctx, box, true)
}

func (t *turn) carryOut(ctx context.Context, o order, model llm.Model) (reply, error) {
	if o.problem != nil && len(t.own()) == 0 {
		return reply{personal: o.usage != "", Message: message.Message{Markdown: o.usage, Status: []message.Status{{Tone: message.Bad, Text: locales.Of(o.problem).In(t.lang)}}}}, nil
	}
	if err := t.place(ctx, o, toolbox{literal: true, direct: true}); err != nil {
		return reply{}, err
	}
	first := t.own()[asked].Outcome
	if o.follow && model != nil && first.State == models.Done {
		if len(t.own()) == asked+1 {
			t.add(t.stamped(t.row.CreatedAt, "I chose that prompt myself. Treat it as my request, and carry it out."))
		}
		return t.converse(ctx, model)
	}
	answer := t.showResults()
	if first != nil && first.State == models.Refused && !first.NeedsAccount {
		answer.Markdown, answer.personal = o.usage, true
	}
	return answer, nil
}
