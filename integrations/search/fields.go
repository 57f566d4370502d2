package search

import (
	"strings"

	"github.com/tidwall/gjson"
)

type field uint8

const (
	nameField field = iota // the name and the title
	sourceField
	summaryField // the description's first sentence
	detailField
	schemaField
	fieldCount
)

// What lies beyond these bounds is not indexed.
const (
	maxNameBytes        = 256
	maxDescriptionBytes = 2048
	maxSchemaBytes      = 8192
	maxSchemaTextBytes  = 1024
	maxSchemaDepth      = 6
)

func (d Document) fields() [fieldCount]string {
	summary, detail := cutSentence(strings.TrimSpace(clip(d.Description, maxDescriptionBytes)))
	var schema strings.Builder
	// gjson reads in order and tolerates a document that was cut short.
	writeSchema(&schema, gjson.ParseBytes(d.Schema[:min(len(d.Schema), maxSchemaBytes)]), maxSchemaDepth)
	return [fieldCount]string{
		nameField:    clip(d.Name, maxNameBytes) + " " + clip(d.Title, maxNameBytes),
		sourceField:  clip(d.Source, maxNameBytes),
		summaryField: summary,
		detailField:  detail,
		schemaField:  clip(schema.String(), maxSchemaTextBytes),
	}
}

func cutSentence(text string) (first, rest string) {
	end := len(text)
	for _, stop := range []string{". ", "! ", "\n", "。"} {
		if at := strings.Index(text[:end], stop); at >= 0 {
			end = at
		}
	}
	return text[:end], text[end:]
}

// writeSchema keeps the author's words (parameter names, descriptions and
// choices) and leaves out JSON Schema's own, which every tool shares.
func writeSchema(text *strings.Builder, schema gjson.Result, depth int) {
	if depth == 0 || !schema.IsObject() {
		return
	}
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case "title", "description", "const":
			writeString(text, value)
		case "enum":
			for _, choice := range value.ForEach {
				writeString(text, choice)
			}
		case "items":
			writeSchema(text, value, depth-1)
		case "properties", "$defs", "definitions", "anyOf", "oneOf", "allOf":
			for name, child := range value.ForEach {
				writeString(text, name)
				writeSchema(text, child, depth-1)
			}
		}
	}
}

func writeString(text *strings.Builder, value gjson.Result) {
	text.WriteString(value.Str)
	text.WriteByte(' ')
}
