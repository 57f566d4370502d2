package cards

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// record is something in a result that has an id and a name. Its sort is empty
// where only the tool's name says what it is.
type record struct{ id, idKey, name, sort string }

var labelledLine = regexp.MustCompile(`^[\s*-]*(\w[\w ]{0,30}?)\**:[\s*]*(\S.*?)\s*$`)

// recordsIn reads JSON, or paragraphs of "Key: value" lines.
func recordsIn(text string) (found []record) {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return recordsInLines(text)
	}
	const deepest = 200 // bytes of path, as each level reads its text once more
	visit := func(n node) bool {
		if n.Value.IsObject() {
			fields := map[string]string{}
			for key, value := range n.Value.ForEach {
				fields[simplified(key.Str)] = idOf(value)
			}
			found = append(found, recordsOf(fields, n.Path)...)
		}
		return len(n.Path) > deepest
	}
	// A source may send several documents, one after the other.
	gjson.ForEachLine(text, func(document gjson.Result) bool {
		if root := (node{Value: document}); document.Type == gjson.JSON && !visit(root) {
			walk(root, visit)
		}
		return true
	})
	return found
}

func recordsInLines(text string) (found []record) {
	fields := map[string]string{}
	for line := range strings.Lines(text + "\n\n") {
		match := labelledLine.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if match == nil || fields[simplified(match[1])] != "" {
			found = append(found, recordsOf(fields, "")...)
			clear(fields)
		}
		if match != nil {
			fields[simplified(match[1])] = match[2]
		}
	}
	return found
}

// recordsOf pairs id with name, and customer_id with customer_name.
func recordsOf(fields map[string]string, path string) (found []record) {
	for key, id := range fields {
		for _, idKey := range idKeys {
			sort, isID := strings.CutSuffix(key, idKey)
			if !isID || id == "" {
				continue
			}
			name := ""
			for _, nameKey := range nameKeys {
				name = cmp.Or(name, fields[sort+nameKey])
			}
			if name != "" {
				found = append(found, record{id, idKey, name, cmp.Or(singular(sort), lastBut(words(path), wrappers))})
			}
		}
	}
	return found
}
