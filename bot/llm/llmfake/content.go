package llmfake

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"errand/bot/llm"
)

// readContent reads a string, or the text and image parts of any API.
func readContent(role llm.Role, content gjson.Result) llm.Entry {
	entry := llm.Entry{Role: role, Text: content.Str}
	if !content.IsArray() {
		return entry
	}
	for _, part := range content.Array() {
		entry.Text += part.Get("text").Str
		mediaType, encoded := part.Get("source.media_type").Str, part.Get("source.data").Str
		if url := cmp.Or(part.Get("image_url.url").Str, part.Get("image_url").Str); url != "" {
			mediaType, encoded, _ = strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
		}
		if encoded != "" {
			data, _ := base64.StdEncoding.DecodeString(encoded) // checkEntry refuses what is not an image
			entry.Images = append(entry.Images, llm.Image{MediaType: mediaType, Data: data})
		}
	}
	return entry
}

func readTools(tools gjson.Result, schemaKey string) []llm.Tool {
	var read []llm.Tool
	for _, tool := range tools.Array() {
		read = append(read, llm.Tool{Name: tool.Get("name").Str, Description: tool.Get("description").Str, Schema: json.RawMessage(tool.Get(schemaKey).Raw)})
	}
	return read
}
