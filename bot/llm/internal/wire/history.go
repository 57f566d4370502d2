package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/bot/llm"
)

var unportable = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// Tidy returns a history without what providers refuse and would then refuse
// in every later turn: empty entries, and names, arguments or images that are
// malformed. It keeps a raw turn only for the provider and model that made it.
func Tidy(history []llm.Entry, provider, model string) []llm.Entry {
	tidy := make([]llm.Entry, 0, len(history))
	for _, entry := range history {
		if entry.Raw != nil && (entry.Raw.Provider != provider || entry.Raw.Model != model) {
			entry.Raw = nil
		}
		entry.Calls = slices.Clone(entry.Calls)
		for i, call := range entry.Calls {
			entry.Calls[i].Name, entry.Calls[i].Arguments = Name(call.Name), Arguments(call.Arguments)
		}
		entry = keepImages(entry, acceptable)
		if strings.TrimSpace(entry.Text) == "" {
			entry.Text = ""
			if entry.Role != llm.Assistant {
				entry.Text = "(empty)"
			} else if len(entry.Calls) == 0 {
				continue
			}
		}
		tidy = append(tidy, entry)
	}
	return tidy
}

// Name makes a name that a model invented fit to be sent back.
func Name(name string) string {
	name = unportable.ReplaceAllString(name, "_")
	return name[:min(len(name), 64)]
}

// Arguments returns a JSON object, as servers parse the calls of a history.
// Other text is wrapped, so that the model still sees its mistake.
func Arguments(text string) string {
	if strings.TrimSpace(text) == "" {
		return "{}"
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)) {
		return text
	}
	return `{"INVALID_JSON":` + string(Quote(text)) + `}`
}

// UniqueIDs changes a tidy history in place so that its call ids are plain and
// unique throughout, which those of another provider need not be.
func UniqueIDs(history []llm.Entry) []llm.Entry {
	seen, replaced := map[string]bool{}, map[string]string{}
	for i := range history {
		entry := &history[i]
		if id, ok := replaced[entry.CallID]; ok && entry.Role == llm.Result {
			entry.CallID = id
		}
		for j, call := range entry.Calls {
			id := call.ID
			if seen[id] || id == "" || id != Name(id) {
				sum := sha256.Sum256([]byte(strconv.Itoa(i) + " " + id))
				id, entry.Raw = "call_"+hex.EncodeToString(sum[:12]), nil
			}
			entry.Calls[j].ID, replaced[call.ID], seen[id] = id, id, true
		}
	}
	return history
}

// spare takes out of the prompt what the provider refused, if the conversation
// can go on without it: images, or reasoning signed for another account.
func spare(prompt *llm.Prompt, refusal *Failure) bool {
	images := refusal.mentions("image", "vision", "multimodal")
	reasoning := refusal.mentions("signature", "thinking", "reasoning", "encrypted", "bound to a different")
	history, spared := slices.Clone(prompt.History), false
	for i, entry := range history {
		if images && len(entry.Images) > 0 {
			history[i], spared = keepImages(entry, func(llm.Image) bool { return false }), true
		}
		if reasoning && entry.Raw != nil {
			history[i].Raw, spared = nil, true
		}
	}
	prompt.History = history
	return spared
}
