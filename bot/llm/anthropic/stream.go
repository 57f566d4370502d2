package anthropic

import (
	"cmp"
	"encoding/json"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

type event struct {
	Type         string `json:"type"`
	Index        int    `json:"index"`
	ContentBlock fields `json:"content_block"`
	Delta        delta  `json:"delta"`
	Usage        *usage `json:"usage"`
	Message      struct {
		Usage *usage `json:"usage"`
	} `json:"message"`
}

type delta struct {
	Text        string `json:"text"`
	Thinking    string `json:"thinking"`
	Signature   string `json:"signature"`
	PartialJSON string `json:"partial_json"`
	StopReason  string `json:"stop_reason"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type reader struct {
	raw        llm.Raw
	blocks     []*growingBlock
	text       wire.Text
	usage      usage
	stopReason string

	begun, stopped bool
}

func (r *reader) Read(data []byte) (text string, last bool, err error) {
	// Counts are totals so far, and those that an event omits stand.
	e := event{Usage: &r.usage}
	e.Message.Usage = &r.usage
	if json.Unmarshal(data, &e) != nil {
		return "", false, wire.ErrNonsense
	}
	switch e.Type {
	case "error":
		return "", false, wire.ParseFailure(data)
	case "message_start":
		r.begun = true
	case "content_block_start":
		if e.Index != len(r.blocks) || e.Index >= wire.MaxParts || e.ContentBlock == nil {
			return "", false, wire.ErrNonsense
		}
		r.blocks = append(r.blocks, &growingBlock{fields: e.ContentBlock})
		r.text.Break()
		text = r.blocks[e.Index].add(delta{Text: e.ContentBlock.text("text")})
	case "content_block_delta":
		if e.Index < 0 || e.Index >= len(r.blocks) {
			return "", false, wire.ErrNonsense
		}
		text = r.blocks[e.Index].add(e.Delta)
	case "message_delta":
		r.stopReason = cmp.Or(e.Delta.StopReason, r.stopReason)
	case "message_stop":
		r.stopped = true
	}
	return r.text.Add(text), r.stopped, nil
}

// Any other reason leaves the turn unfinished: a limit on output or context, or a pause.
var ends = map[string]llm.End{"end_turn": llm.Complete, "tool_use": llm.Complete, "stop_sequence": llm.Complete, "refusal": llm.Declined}

func (r *reader) Reply() (llm.Reply, error) {
	if !r.begun {
		return llm.Reply{}, wire.ErrNonsense
	}
	if !r.stopped || r.stopReason == "" {
		return llm.Reply{}, wire.ErrCut
	}
	reply := llm.Reply{
		Entry: llm.Entry{Text: r.text.String()},
		End:   cmp.Or(ends[r.stopReason], llm.TooLong),
		Usage: llm.Usage{Input: r.usage.Input + r.usage.CacheRead + r.usage.CacheWrite, Cached: r.usage.CacheRead, Output: r.usage.Output},
	}
	var content []fields
	plain := true
	for _, b := range r.blocks {
		switch b.fields.text("type") {
		case "text":
			if b.isBlank() {
				continue // the API sends these, and refuses them
			}
		case "tool_use":
			reply.Entry.Calls = append(reply.Entry.Calls, b.settleCall(reply.Entry.Calls))
		default:
			plain = false
		}
		content = append(content, b.whole())
	}
	var err error
	if !plain { // otherwise the entry says it all
		reply.Entry.Raw = &r.raw
		r.raw.Data, err = json.Marshal(content)
	}
	return reply, err
}
