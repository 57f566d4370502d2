package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

type event struct {
	Type string `json:"type"`
	// Delta is a string in the events that we read, but need not be in others.
	Delta    json.RawMessage `json:"delta"`
	Item     json.RawMessage `json:"item"`
	Error    json.RawMessage `json:"error"`
	Response response        `json:"response"`
}

type response struct {
	Status            string            `json:"status"`
	Output            []json.RawMessage `json:"output"`
	IncompleteDetails struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		InputTokens        int64 `json:"input_tokens"`
		OutputTokens       int64 `json:"output_tokens"`
		InputTokensDetails struct {
			CachedTokens int64 `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

type reader struct {
	model  string
	text   wire.Text
	opened int
	items  []json.RawMessage
	final  *response
	begun  bool
}

func (r *reader) Read(data []byte) (text string, last bool, err error) {
	if string(data) == "[DONE]" { // from gateways
		return "", true, nil
	}
	var e event
	if json.Unmarshal(data, &e) != nil {
		return "", false, wire.ErrNonsense
	}
	if e.Type == "error" || e.Type == "response.failed" || e.Response.Status == "failed" || e.Type == "" && e.Error != nil {
		return "", false, wire.ParseFailure(data)
	}
	r.begun = r.begun || strings.HasPrefix(e.Type, "response.")
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		if json.Unmarshal(e.Delta, &text) != nil {
			return "", false, wire.ErrNonsense
		}
	case "response.output_item.added":
		r.opened++
		r.text.Break()
	case "response.output_item.done":
		r.items = append(r.items, e.Item)
	case "response.completed", "response.incomplete":
		r.final = &e.Response
		if e.Type == "response.incomplete" {
			r.final.Status = "incomplete"
		}
	}
	return r.text.Add(text), r.final != nil, nil
}

func (r *reader) Reply() (llm.Reply, error) {
	if !r.begun {
		return llm.Reply{}, wire.ErrNonsense
	}
	if r.final == nil {
		return llm.Reply{}, wire.ErrCut
	}
	if len(r.final.Output) > len(r.items) {
		r.items = r.final.Output
	}
	out, err := readItems(r.items)
	if err != nil {
		return llm.Reply{}, err
	}
	u := r.final.Usage
	reply := llm.Reply{
		Entry: llm.Entry{Text: cmp.Or(r.text.String(), out.text.String()), Calls: out.calls},
		End:   llm.Complete,
		Usage: llm.Usage{Input: u.InputTokens, Cached: u.InputTokensDetails.CachedTokens, Output: u.OutputTokens},
	}
	switch {
	case out.refused || r.final.IncompleteDetails.Reason == "content_filter":
		reply.End = llm.Declined
	case out.incomplete || r.final.Status == "incomplete":
		reply.End = llm.TooLong
	case len(r.items) < r.opened:
		return llm.Reply{}, wire.ErrCut
	case !out.unreplayable && len(r.items) > 0:
		reply.Entry.Raw = &llm.Raw{Provider: provider, Model: r.model}
		reply.Entry.Raw.Data, err = json.Marshal(r.items)
	}
	return reply, err
}
