package portable

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A node is a JSON value that keeps its key order and its digits. Its children
// are parsed once, on first use, however many references lead to it.
type node struct {
	gjson.Result
	key      string
	children []*node
	byKey    map[string]*node
}

var absent = &node{}

// list returns the members of an object or the elements of an array.
func (n *node) list() []*node {
	if n.Type != gjson.JSON || n.byKey != nil {
		return n.children
	}
	n.byKey = map[string]*node{}
	isArray := n.IsArray()
	n.ForEach(func(key, value gjson.Result) bool {
		child := &node{Result: value, key: strings.ToValidUTF8(key.Str, "\uFFFD")}
		if isArray {
			child.key = strconv.Itoa(len(n.children))
		}
		if earlier, ok := n.byKey[child.key]; ok {
			earlier.Result = value // the last one counts, as in encoding/json
		} else {
			n.children, n.byKey[child.key] = append(n.children, child), child
		}
		return true
	})
	return n.children
}

func (n *node) get(key string) *node {
	n.list()
	if child, ok := n.byKey[key]; ok {
		return child
	}
	return absent
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow resolves a reference within the document. Nothing is ever fetched.
func (n *node) follow(reference string) *node {
	if unescaped, err := url.PathUnescape(reference); err == nil {
		reference = unescaped
	}
	if reference == "#" {
		return n
	}
	pointer, ok := strings.CutPrefix(reference, "#/")
	if !ok || strings.Count(pointer, "/") > maxNesting {
		return absent
	}
	for step := range strings.SplitSeq(pointer, "/") {
		n = n.get(pointerEscapes.Replace(step))
	}
	return n
}
