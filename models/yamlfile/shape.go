package yamlfile

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
	"go.yaml.in/yaml/v3"

	"errand/locales"
)

// shaper checks a document against a struct's types, and evens out how people type:
// letter case, stray spaces, and a single value in place of a list.
type shaper struct {
	source
	// seen keeps aliases from being followed more than once.
	seen  map[visit]bool
	bangs map[place]bool
}

type visit struct {
	node *yaml.Node
	as   reflect.Type
}

// field is the key that a value stands under.
type field struct {
	name    string
	choices []string
}

// Shorthand is a mapping that may be written as the value of one of its keys alone.
type Shorthand interface{ ShortKey() string }

func isShorthand(as reflect.Type) bool { return as.Implements(reflect.TypeFor[Shorthand]()) }

// fitsOneLine reports whether a list may be written as "a, b".
func fitsOneLine(list reflect.Type) bool {
	return list.Elem().Kind() != reflect.Struct || isShorthand(list.Elem())
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (s shaper) fit(n *yaml.Node, as reflect.Type, under field) error {
	if as.Kind() == reflect.Pointer {
		as = as.Elem()
	}
	if isStructured(as) && n.Kind != yaml.ScalarNode && (n.Alias == nil || n.Alias.Kind != yaml.ScalarNode) {
		return s.fitJSON(n, under)
	}
	if n.Kind == yaml.AliasNode {
		if n = n.Alias; s.seen[visit{n, as}] {
			return nil
		}
		s.seen[visit{n, as}] = true
	}
	if n.Kind == yaml.ScalarNode && !isNull(n) && isShorthand(as) {
		key := reflect.Zero(as).Interface().(Shorthand).ShortKey()
		*n = yaml.Node{Kind: yaml.MappingNode, Line: n.Line, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, new(*n)}}
	}
	switch wrong := func(want string) error {
		return s.on(n.Line, locales.E("manifest.expected."+want, "Key", under.name, "Known", keysOf(as)))
	}; {
	case s.losesBang(n):
		return wrong("quotes")
	case isNull(n):
		return nil
	case as.Kind() == reflect.Slice:
		return s.fitList(n, as, under)
	case as.Kind() == reflect.Struct || as.Kind() == reflect.Map:
		if n.Kind != yaml.MappingNode && under.name == "" {
			return wrong("file")
		} else if n.Kind != yaml.MappingNode {
			return wrong("mapping")
		}
		return s.fitMapping(n, as, under)
	case n.Kind != yaml.ScalarNode:
		return wrong("text")
	case as.Kind() == reflect.Int, as.Kind() == reflect.Int64:
		number, err := strconv.Atoi(strings.TrimSpace(n.Value))
		if err != nil {
			return wrong("number")
		}
		n.Value, n.Tag, n.Style = strconv.Itoa(number), "", 0 // or 0200 would be octal
		return nil
	case as.Kind() == reflect.Bool:
		n.Value, n.Tag, n.Style = strings.ToLower(strings.TrimSpace(n.Value)), "", 0
		if n.Decode(new(bool)) != nil {
			return wrong("boolean")
		}
		return nil
	}
	return s.fitText(n, under)
}

// losesBang reports whether a value starts with a "!" that is none of YAML's own tags. A condition would mean its opposite.
func (s shaper) losesBang(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return !strings.HasPrefix(n.Tag, "!!")
	}
	return n.Kind == yaml.ScalarNode && s.bangs[place{n.Line, n.Column}]
}

func (s shaper) fitText(n *yaml.Node, under field) error {
	if n.Tag = "!!str"; under.name != "secret" { // a password may end in a space
		n.Value = strings.TrimSpace(n.Value)
	}
	if strings.ContainsRune(n.Value, 0) {
		return s.on(n.Line, locales.E("accounts.control_character", "Field", under.name))
	}
	if under.choices == nil {
		return nil
	}
	word := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(n.Value))
	if !slices.Contains(under.choices, word) {
		return s.on(n.Line, locales.E("manifest.not_a_choice", "Key", under.name, "Value", n.Value, "Choices", strings.Join(under.choices, ", ")))
	}
	n.Value = word
	return nil
}

func (s shaper) fitList(n *yaml.Node, as reflect.Type, under field) error {
	if n.Kind == yaml.ScalarNode && fitsOneLine(as) {
		words := strings.Split(n.Value, ",")
		if under.name == "command" {
			parser := shellwords.NewParser()
			var err error
			if words, err = parser.Parse(n.Value); err != nil || parser.Position >= 0 {
				return s.on(n.Line, locales.E("manifest.expected.list", "Key", under.name))
			}
		}
		*n = yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Anchor: n.Anchor}
		for _, word := range words {
			if strings.TrimSpace(word) != "" {
				n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: word, Line: n.Line})
			}
		}
	}
	if n.Kind != yaml.SequenceNode {
		return s.on(n.Line, locales.E("manifest.expected.list", "Key", under.name))
	}
	n.Content = slices.DeleteFunc(n.Content, isNull)
	for _, item := range n.Content {
		if err := s.fit(item, as.Elem(), under); err != nil {
			return err
		}
	}
	return nil
}

func (s shaper) fitMapping(n *yaml.Node, as reflect.Type, under field) error {
	given := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		var err error
		if key.Value = strings.TrimSpace(key.Value); key.ShortTag() == "!!merge" {
			err = s.fitMerged(value, as, under)
		} else if key.Tag = "!!str"; as.Kind() == reflect.Map {
			err = s.fitEntry(key, value, as, under)
		} else {
			key.Value = strings.ToLower(key.Value)
			err = s.fitField(key, value, as)
		}
		if err != nil {
			return err
		}
		if given[key.Value] {
			return s.on(key.Line, locales.E("manifest.twice", "Name", key.Value))
		}
		given[key.Value] = true
	}
	return nil
}

func (s shaper) fitMerged(value *yaml.Node, as reflect.Type, under field) error {
	if value.Kind == yaml.SequenceNode {
		as = reflect.SliceOf(as)
	}
	return s.fit(value, as, under)
}

// fitEntry refuses "refund:" with no value, which would read as no permission set, or as false.
func (s shaper) fitEntry(key, value *yaml.Node, as reflect.Type, under field) error {
	if isNull(value) && under.choices != nil {
		return s.fitText(value, field{key.Value, under.choices})
	} else if isNull(value) && as.Elem().Kind() == reflect.Bool {
		return s.on(key.Line, locales.E("manifest.expected.boolean", "Key", key.Value))
	}
	return s.fit(value, as.Elem(), field{key.Value, under.choices})
}

func (s shaper) fitField(key, value *yaml.Node, as reflect.Type) error {
	for _, f := range reflect.VisibleFields(as) {
		if name := keyOf(f); name != "" && name == key.Value {
			return s.fit(value, f.Type, field{name, choicesOf(f)})
		}
	}
	return s.on(key.Line, locales.E("manifest.unknown_key", "Key", key.Value, "Known", keysOf(as)))
}

func choicesOf(f reflect.StructField) []string {
	return slices.Collect(strings.FieldsSeq(f.Tag.Get("of")))
}

// keyOf returns "" for a field that no file sets.
func keyOf(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
	return strings.TrimPrefix(name, "-")
}

func keysOf(as reflect.Type) string {
	var keys []string
	if as.Kind() == reflect.Struct {
		for _, f := range reflect.VisibleFields(as) {
			if key := keyOf(f); key != "" {
				keys = append(keys, key)
			}
		}
	}
	return strings.Join(keys, ", ")
}
