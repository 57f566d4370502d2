// Package yamlfile reads YAML as people type it, and names the line of each fault.
//
// A field's "of" tag lists the words that it takes.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"errand/locales"
)

// maxBytes is the largest file, with room for 100,000 people.
const maxBytes = 16 << 20

// source is a file's name, to say where a fault is.
type source string

var syntaxError = regexp.MustCompile(`(?s)line (\d+): ([^\n]*)`)

// Read checks a file's shape against a struct, fills that, and returns the file's top.
func Read[T any](name string, from io.Reader, into *T) (Spot, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return Spot{}, locales.E("manifest.unreadable", "Cause", err)
	}
	if len(text) > maxBytes {
		return Spot{}, locales.E("manifest.too_large", "File", name, "Limit", maxBytes>>20)
	}
	top, as := Spot{source: source(name)}, reflect.TypeFor[T]()
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return top, top.syntax(err)
		}
		switch root := document.Content[0]; {
		case isNull(root):
		case top.node != nil:
			return top, top.on(root.Line, locales.E("manifest.second_document"))
		default:
			top.node = root
		}
	}
	if top.node == nil {
		return top, locales.E("manifest.empty", "File", name, "Known", keysOf(as))
	}
	if err := (shaper{source: top.source, seen: map[visit]bool{}, bangs: bangsIn(text)}).fit(top.node, as, field{}); err != nil {
		return top, err
	}
	if err := top.node.Decode(into); err != nil {
		return top, top.syntax(err)
	}
	return top, nil
}

// place is a line and a column, as the parser counts them.
type place struct{ line, column int }

// bangsIn finds each "!". The parser reads one before a value as a tag, and leaves no trace of a lone one.
func bangsIn(text []byte) map[place]bool {
	found, at := map[place]bool{}, place{1, 1}
	for _, r := range string(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		if r == '!' {
			found[at] = true
		}
		if at.column++; r == '\n' {
			at = place{at.line + 1, 1}
		}
	}
	return found
}

func (s source) syntax(err error) error {
	line, cause := 1, err.Error() // the parser counts from 0, and leaves that out
	if match := syntaxError.FindStringSubmatch(cause); match != nil {
		line, _ = strconv.Atoi(match[1])
		cause = match[2]
	}
	return s.on(line, locales.E("manifest.syntax", "Cause", cause))
}

func (s source) on(line int, cause error) error {
	return locales.E("manifest.at", "File", s, "Line", line, "Cause", cause)
}
