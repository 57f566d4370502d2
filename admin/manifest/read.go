package manifest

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

// MaxBytes is the largest file, with room for 100,000 people.
const MaxBytes = 16 << 20

// source is where a file came from, to say where a fault is.
type source struct {
	name string
	root *yaml.Node
}

var syntaxError = regexp.MustCompile(`(?s)line (\d+): ([^\n]*)`)

// Read parses a file and checks its shape. Errors name the line.
func Read(name string, from io.Reader) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(from, MaxBytes+1))
	if err != nil {
		return nil, locales.E("manifest.unreadable", "Cause", err)
	}
	if len(text) > MaxBytes {
		return nil, locales.E("manifest.too_large", "File", name, "Limit", MaxBytes>>20)
	}
	file := &File{source: source{name: name}}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, file.source.syntax(err)
		}
		switch root := document.Content[0]; {
		case isNull(root):
		case file.source.root != nil:
			return nil, file.source.on(root.Line, locales.E("manifest.second_document"))
		default:
			file.source.root = root
		}
	}
	if file.source.root == nil {
		return nil, locales.E("manifest.empty", "File", name)
	}
	shape := shaper{source: file.source, seen: map[visit]bool{}}
	if err := shape.fit(file.source.root, reflect.TypeFor[File](), field{}); err != nil {
		return nil, err
	}
	if err := file.source.root.Decode(file); err != nil {
		return nil, file.source.syntax(err)
	}
	return file, nil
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
	return locales.E("manifest.at", "File", s.name, "Line", line, "Cause", cause)
}

// spot is a place in the file.
type spot struct {
	source
	node *yaml.Node
}

func (f *File) top() spot { return spot{f.source, f.source.root} }

// key steps into a mapping, or stays if it lacks the key.
func (s spot) key(name string) spot {
	for at := 0; s.node.Kind == yaml.MappingNode && at < len(s.node.Content); at += 2 {
		if s.node.Content[at].Value == name {
			return spot{s.source, s.node.Content[at+1]}
		}
	}
	return s
}

// item steps into a list, or stays at an alias.
func (s spot) item(index int) spot {
	if s.node.Kind != yaml.SequenceNode {
		return s
	}
	return spot{s.source, s.node.Content[index]}
}

// blame puts a readable error on this spot's line.
func (s spot) blame(err error) error {
	if _, readable := errors.AsType[*locales.Error](err); !readable {
		return err
	}
	return s.on(s.node.Line, err)
}
