package yamlfile

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"errand/locales"
)

// Spot is a place in a file.
type Spot struct {
	source
	node *yaml.Node
}

// Key steps into a mapping, or stays if it lacks the key.
func (s Spot) Key(name string) Spot {
	for at := 0; s.node.Kind == yaml.MappingNode && at < len(s.node.Content); at += 2 {
		if s.node.Content[at].Value == name {
			return Spot{s.source, s.node.Content[at+1]}
		}
	}
	return s
}

// Item steps into a list, or stays at an alias.
func (s Spot) Item(index int) Spot {
	if s.node.Kind != yaml.SequenceNode {
		return s
	}
	return Spot{s.source, s.node.Content[index]}
}

// Blame puts a readable error on this spot's line.
func (s Spot) Blame(err error) error {
	if _, readable := errors.AsType[*locales.Error](err); !readable {
		return err
	}
	return s.on(s.node.Line, err)
}

// CauseOf returns the error that was put on a line, or nil.
func CauseOf(err error) *locales.Error {
	blamed, ok := errors.AsType[*locales.Error](err)
	if !ok {
		return nil
	}
	cause, _ := errors.AsType[*locales.Error](errors.Join(blamed.Unwrap()...))
	return cause
}
