// Package portable reshapes a tool's JSON Schema into one that every model
// provider accepts. The result is a guide for the model and may allow more than
// the original, so arguments are validated against the original.
package portable

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

const (
	maxInput = 8 << 20
	// budget is about the size in bytes of the largest schema worth a model's attention.
	budget = 64 << 10
)

// A schema that is over budget loses its deepest levels and the ends of its descriptions.
var details = []struct{ depth, description int }{{10, 2048}, {6, 2048}, {6, 256}, {4, 256}, {3, 256}, {2, 256}, {1, 256}, {1, 32}}

// Shape is a portable schema and the way back to the original's names.
type Shape struct {
	Schema json.RawMessage

	root *schema
	// originals maps each replaced property name to the name it stands for.
	originals map[string]string
}

// Reshape takes any bytes. What is not a schema becomes an object without properties.
func Reshape(original json.RawMessage) Shape {
	root := &schema{}
	if len(original) <= maxInput && json.Valid(original) {
		document := &node{Result: gjson.ParseBytes(original)}
		for _, detail := range details {
			r := reader{document: document, left: budget, maxDescription: detail.description, open: map[*node]bool{document: true}}
			if root = r.read(document, detail.depth); r.left > 0 {
				break
			}
		}
	}
	root.makePlainObject()
	originals := rename(root)
	shape := Shape{Schema: root.appendTo(nil)}
	if len(originals) > 0 {
		shape.root, shape.originals = root, originals
	}
	return shape
}
