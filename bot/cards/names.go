package cards

import (
	"cmp"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Seen is a result that a tool returned earlier in the conversation.
type Seen struct {
	// Tool is the handle, and Arguments what the call was given.
	Tool, Text, Arguments string
}

// The keys, in lower case and without separators, that hold a record's own id and name.
var (
	idKeys   = []string{"id", "uuid", "gid", "guid", "key", "number", "identifier"}
	nameKeys = []string{"name", "displayname", "fullname", "title", "subject", "summary", "label"}
)

// Words that do not say what sort of record is meant, in a result's keys and in a tool's name.
var (
	wrappers     = []string{"data", "result", "item", "value", "record", "node", "edge", "entry", "hit", "row", "list", "response"}
	verbs        = []string{"list", "get", "search", "find", "read", "fetch", "show", "query", "all", "detail", "create", "update", "close", "delete"}
	prepositions = []string{"by", "of", "for", "in", "from", "with", "to", "on"}
)

// Names labels the ids among a call's arguments, by path, with what earlier
// results of the same integration called them. In doubt, it gives no label.
func Names(tool string, arguments json.RawMessage, earlier iter.Seq[Seen]) map[string]string {
	var ids []node
	sightings := map[string][]record{}
	walk(node{Value: gjson.ParseBytes(arguments)}, func(n node) bool {
		if id := idOf(n.Value); id != "" && (isOpaque(id) || namesAnID(n.Key)) {
			ids, sightings[id] = append(ids, n), nil
		}
		return false
	})
	if len(ids) == 0 {
		return nil
	}
	for seen := range earlier {
		integration, name, _ := strings.Cut(seen.Tool, "_")
		subject := cmp.Or(subjectOf(name), subjectOf(integration))
		for _, r := range recordsIn(seen.Text) {
			if known, wanted := sightings[r.id]; wanted && r.name != r.id {
				if r.sort = cmp.Or(r.sort, subject); echoes(r, seen.Arguments) {
					r.name = ""
				}
				sightings[r.id] = append(known, r)
			}
		}
	}
	names := map[string]string{}
	for _, n := range ids {
		id := idOf(n.Value)
		// Ticket 7 and user 7 are different things, so a short id must agree on the sort.
		fitting := slices.DeleteFunc(slices.Clone(sightings[id]), func(r record) bool { return !isOpaque(id) && !r.isMeantBy(tool, n.Key) })
		if len(fitting) > 0 && !slices.ContainsFunc(fitting, func(r record) bool { return r.name == "" || r.name != fitting[0].name }) {
			names[n.Path] = fitting[0].name
		}
	}
	return names
}

// echoes reports whether a record may be no more than the model's own words, sent back.
func echoes(r record, arguments string) bool {
	var asked strings.Builder
	walk(node{Value: gjson.Parse(arguments)}, func(n node) bool {
		asked.WriteString(idOf(n.Value) + " ")
		return false
	})
	given := letters(asked.String())
	return strings.Contains(asked.String(), `\u`) || strings.Contains(given, letters(r.id)) && strings.Contains(given, letters(r.name))
}

func letters(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }), "")
}

func idOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.Str
}

// isOpaque reports whether an id is unlikely to stand for two things.
func isOpaque(id string) bool {
	const longNumber = 9
	return !strings.ContainsFunc(id, unicode.IsSpace) && strings.ContainsFunc(id, unicode.IsDigit) &&
		(len(id) >= longNumber || strings.ContainsFunc(id, unicode.IsLetter))
}

var wordPattern = regexp.MustCompile(`\p{Lu}+s?\b|\p{Lu}?\p{Ll}+|\p{Lu}+`)

// words splits snake, kebab and camel case, and drops a plural's s.
func words(name string) []string {
	all := wordPattern.FindAllString(name, -1)
	for i, word := range all {
		all[i] = singular(strings.ToLower(word))
	}
	return all
}

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}

func namesAnID(key string) bool {
	all := words(key)
	return len(all) > 0 && slices.Contains(idKeys, all[len(all)-1])
}

// isMeantBy takes user_id for a user's id, and close_ticket's id for a ticket's.
func (r record) isMeantBy(tool, key string) bool {
	all := words(key)
	sort := cmp.Or(lastBut(all, idKeys), subjectOf(tool))
	return sort != "" && all[len(all)-1] == r.idKey && strings.HasSuffix(r.sort, sort)
}

// subjectOf is "watcher" for list_watchers_of_ticket.
func subjectOf(tool string) string {
	all := words(tool)
	if end := slices.IndexFunc(all, func(word string) bool { return slices.Contains(prepositions, word) }); end >= 0 {
		all = all[:end]
	}
	return lastBut(all, verbs)
}

func lastBut(all, passedOver []string) string {
	for _, word := range slices.Backward(all) {
		if !slices.Contains(passedOver, word) {
			return word
		}
	}
	return ""
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func simplified(key string) string { return strings.ToLower(separators.Replace(key)) }
