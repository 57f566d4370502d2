package openapi

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A file is one document of an import.
type file struct {
	*library
	// address is nil for an upload.
	address *url.URL
	root    *node
	names   map[string]*node
}

// A node is a JSON value, whose inside is read on first use. Responses and examples, which are
// most of a document, so cost nothing. A nil node is a missing value, and answers every question.
type node struct {
	file     *file
	key, raw string
	inside   []*node
	byKey    map[string]*node
}

func (n *node) startsWith(c byte) bool { return n != nil && n.raw[0] == c }
func (n *node) isObject() bool         { return n.startsWith('{') }
func (n *node) isList() bool           { return n.startsWith('[') }

func (n *node) children() []*node {
	if n.inside != nil {
		return n.inside
	}
	n.inside = []*node{}
	for key, value := range gjson.Parse(n.raw).ForEach {
		if n.file.values++; n.file.values > maxValues {
			break
		}
		n.inside = append(n.inside, &node{file: n.file, key: key.Str, raw: value.Raw})
	}
	return n.inside
}

// members returns the values of an object, each with its key.
func (n *node) members() []*node {
	if !n.isObject() {
		return nil
	}
	return n.children()
}

// items returns the values of a list. People write a single one without its list.
func (n *node) items() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.children()
	}
	return []*node{n}
}

// get returns nil for a null too.
func (n *node) get(key string) *node {
	const few = 12
	var found *node
	if members := n.members(); len(members) <= few {
		for i := 0; i < len(members) && found == nil; i++ {
			if members[i].key == key {
				found = members[i]
			}
		}
	} else {
		found = n.index()[key]
	}
	if found.startsWith('n') {
		return nil
	}
	return found
}

func (n *node) index() map[string]*node {
	if n.byKey == nil {
		n.byKey = make(map[string]*node, len(n.inside))
		for _, member := range n.inside {
			if n.byKey[member.key] == nil {
				n.byKey[member.key] = member
			}
		}
	}
	return n.byKey
}

// step takes one step of a JSON pointer.
func (n *node) step(token string) *node {
	if at, err := strconv.Atoi(token); err == nil && n.isList() && at >= 0 && at < len(n.children()) {
		return n.children()[at]
	}
	return n.get(token)
}

// text returns any single value as it reads, such as a version that YAML took for a number.
func (n *node) text() string {
	switch {
	case n == nil || n.isObject() || n.isList() || n.startsWith('n'):
		return ""
	case n.startsWith('"'):
		return strings.TrimSpace(gjson.Parse(n.raw).Str)
	}
	return n.raw
}

func (n *node) texts() (texts []string) {
	for _, item := range n.items() {
		if text := item.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// yes also takes "true" in quotes, and the words of YAML 1.1.
func (n *node) yes() bool {
	word := strings.ToLower(n.text())
	return word == "true" || word == "yes" || word == "on"
}

// json returns the value without spaces, or "" if it is missing or longer than limit.
func (n *node) json(limit int) string {
	if n == nil || len(n.raw) > 8*limit {
		return ""
	}
	if compact := gjson.Get(n.raw, "@ugly").Raw; len(compact) <= limit {
		return compact
	}
	return ""
}
