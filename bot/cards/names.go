package cards

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Seen is a result that a tool returned earlier in the conversation.
type Seen struct{ Tool, Text string }

// The keys, in lower case and without separators, that hold a record's own id and name.
var (
	idKeys   = []string{"id", "uuid", "gid", "guid", "key", "number", "identifier"}
	nameKeys = []string{"name", "displayname", "fullname", "title", "subject", "summary", "label"}
)

// sighting is a record with an id and a name. Its context says what sort of record it is.
type sighting struct{ name, context string }

// Names labels the ids among a call's arguments, by path, with what earlier
// results of the same integration called them. In doubt, it gives no label.
func Names(tool string, arguments json.RawMessage, earlier iter.Seq[Seen]) map[string]string {
	var ids []node
	sightings := map[string][]sighting{}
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
		for _, r := range recordsIn(seen.Text) {
			if known, wanted := sightings[r.id]; wanted && r.name != r.id {
				sightings[r.id] = append(known, sighting{r.name, simplified(seen.Tool + r.context)})
			}
		}
	}
	names := map[string]string{}
	for _, n := range ids {
		id := idOf(n.Value)
		// Ticket 7 and user 7 are different things, so a short id must agree on the sort.
		fitting := slices.DeleteFunc(slices.Clone(sightings[id]), func(s sighting) bool {
			return !isOpaque(id) && !slices.ContainsFunc(sorts(tool, n.Key), func(sort string) bool { return strings.Contains(s.context, sort) })
		})
		if len(fitting) > 0 && !slices.ContainsFunc(fitting, func(s sighting) bool { return s.name != fitting[0].name }) {
			names[n.Path] = fitting[0].name
		}
	}
	return names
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
		all[i] = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	return all
}

func namesAnID(key string) bool {
	all := words(key)
	return len(all) > 0 && slices.Contains(idKeys, all[len(all)-1])
}

// sorts says what an id is of: "user" for user_id, and "ticket" for close_ticket's id.
func sorts(tool, key string) []string {
	if all := words(key); len(all) > 1 {
		return all[len(all)-2 : len(all)-1]
	}
	all := words(tool)
	return all[max(len(all)-1, 0):]
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func simplified(key string) string { return strings.ToLower(separators.Replace(key)) }
