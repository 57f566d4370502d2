package anthropic

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"unicode/utf8"

	"errand/bot/llm"
)

// dropUnboundThinking removes the raw form of each turn that no longer follows
// the prompt it was written after, and returns the binding of the turn to come.
//
// The API refuses a thinking block once the system prompt, a tool or an earlier
// message has changed. The hash covers entries rather than their encoding, which
// storing may alter, and notes where thinking was dropped, which is a change too.
func dropUnboundThinking(system string, tools []llm.Tool, history []llm.Entry) string {
	hash := sha256.New()
	add := func(texts ...string) {
		for _, text := range texts {
			if !utf8.ValidString(text) {
				text = string([]rune(text)) // as it is sent and stored
			}
			fmt.Fprintf(hash, "%d:%s", len(text), text)
		}
	}
	sum := func() string { return hex.EncodeToString(hash.Sum(nil)[:16]) }

	add(system)
	for _, tool := range tools {
		add(tool.Name, tool.Description)
		hash.Write(tool.Schema)
	}
	for i := range history {
		entry := &history[i]
		if entry.Raw != nil && entry.Raw.Binding != sum() {
			entry.Raw = nil
		}
		fmt.Fprint(hash, entry.Raw != nil, entry.IsError, len(entry.Calls), len(entry.Images))
		add(string(entry.Role), entry.Text, entry.CallID)
		for _, call := range entry.Calls {
			add(call.ID, call.Name, call.Arguments)
		}
		for _, image := range entry.Images {
			hash.Write(image.Data)
		}
	}
	return sum()
}
