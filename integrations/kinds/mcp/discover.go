package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/sjson"

	"errand/integrations/kind"
	"errand/locales"
)

const maxTools = 20_000

func (s *session) discover(ctx context.Context) (kind.Offer, error) {
	// Some servers have tools and forget to declare them, so all are asked.
	definitions, cut, err := s.list(ctx, protocol.MethodToolsList, maxTools, func(p page) []json.RawMessage { return p.Tools })
	if err != nil && (s.offers.Tools != nil || !methodMissing(err)) {
		return kind.Offer{}, err
	}
	var offer kind.Offer
	taken := map[string]bool{}
	for i, definition := range definitions {
		tool, flaw := readTool(definition)
		if flaw.IsZero() && s.stateless() && protocol.ValidateParamHeaderAnnotations(&protocol.Tool{RawInputSchema: tool.Schema}) != nil {
			flaw = locales.T("mcp.skipped_header")
		}
		if flaw.IsZero() && taken[tool.Name] {
			flaw = locales.T("mcp.skipped_twice")
		}
		if !flaw.IsZero() {
			offer.Skipped = append(offer.Skipped, kind.Skipped{Name: cmp.Or(kind.Excerpt(tool.Name), fmt.Sprintf("#%d", i+1)), Reason: flaw})
			continue
		}
		taken[tool.Name] = true
		offer.Tools = append(offer.Tools, tool)
	}
	if cut {
		offer.Skipped = append(offer.Skipped, kind.Skipped{Name: fmt.Sprintf("#%d…", len(definitions)+1), Reason: locales.T("mcp.skipped_rest")})
	}
	offer.Tools = append(offer.Tools, s.offers.addedTools(taken)...)
	return offer, nil
}

type toolDefinition struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Annotations              struct {
		Title         string
		ReadOnlyHint  bool
		OpenWorldHint *bool
	}
	Execution struct{ TaskSupport string }
}

const maxNameBytes = 256

// readTool returns the tool, and why it cannot be used if that is so.
func readTool(raw json.RawMessage) (kind.Tool, locales.Text) {
	definition, err := decode[toolDefinition](raw, nil)
	schema, usable := readSchema(definition.InputSchema)
	tool := kind.Tool{
		Name:        definition.Name,
		Title:       kind.Clean(cmp.Or(definition.Title, definition.Annotations.Title)),
		Description: kind.Clean(definition.Description),
		Schema:      schema,
		ReadOnly:    definition.Annotations.ReadOnlyHint,
		Inward:      definition.Annotations.OpenWorldHint != nil && !*definition.Annotations.OpenWorldHint,
	}
	switch {
	case err != nil, tool.Name == "", len(tool.Name) > maxNameBytes, tool.Name != kind.Clean(tool.Name):
		return tool, locales.T("mcp.skipped_name")
	case !usable:
		return tool, locales.T("mcp.skipped_schema")
	case definition.Execution.TaskSupport == "required":
		return tool, locales.T("mcp.skipped_task")
	}
	return tool, locales.Text{}
}

// readSchema checks the top level of a schema. It mends how some languages
// write "nothing", and otherwise changes only the white space.
func readSchema(raw json.RawMessage) (json.RawMessage, bool) {
	var compact bytes.Buffer
	if len(raw) == 0 || string(raw) == "null" {
		return json.RawMessage(`{"type":"object"}`), true
	}
	var members map[string]json.RawMessage // unlike a struct, it minds the case of names
	if json.Compact(&compact, bytes.ToValidUTF8(raw, []byte("\uFFFD"))) != nil || json.Unmarshal(compact.Bytes(), &members) != nil {
		return nil, false
	}
	schema := compact.Bytes()
	if declared, ok := members["type"]; ok && !bytes.Contains(declared, []byte(`"object"`)) {
		return nil, false
	}
	var err error
	switch properties := string(members["properties"]); {
	case properties == "[]", properties == "null":
		schema, err = sjson.SetRawBytes(schema, "properties", []byte("{}"))
	case properties != "" && properties[0] != '{':
		return nil, false
	}
	switch required := members["required"]; {
	case err != nil, required == nil:
	case string(required) == "null":
		schema, err = sjson.DeleteBytes(schema, "required")
	default:
		err = json.Unmarshal(required, new([]string))
	}
	return schema, err == nil
}
