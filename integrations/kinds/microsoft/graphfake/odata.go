package graphfake

import (
	"cmp"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Object is a resource as JSON. A request chooses its members, so it has no fixed shape.
type Object map[string]any

// Get reads a member by its gjson path.
func (o Object) Get(path string) gjson.Result {
	encoded, _ := json.Marshal(o) // it is plain data
	return gjson.GetBytes(encoded, path)
}

func (o Object) text(path string) string {
	if text, isText := o[path].(string); isText {
		return text
	}
	return o.Get(path).String()
}

func (o Object) with(more Object) Object {
	joined := maps.Clone(o)
	maps.Copy(joined, more)
	return joined
}

// noise is bytes that look random, and are the same in each run.
func noise(n int, seed ...any) []byte {
	sum := sha512.Sum512(fmt.Append(nil, seed...))
	return sum[:n]
}

func guid(seed ...any) string {
	b := noise(16, seed...)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (g *Graph) next() int {
	g.serial++
	return g.serial
}

func first[T any](list []T, is func(T) bool) (found T) {
	if i := slices.IndexFunc(list, is); i >= 0 {
		return list[i]
	}
	return found
}

func (r request) selected(o Object) Object {
	if !r.query.Has("$select") {
		return o
	}
	wanted := strings.Split(r.query.Get("$select")+",id", ",")
	o = maps.Clone(o)
	maps.DeleteFunc(o, func(name string, _ any) bool { return !slices.Contains(wanted, name) })
	return o
}

// pages says how a collection is cut.
type pages struct {
	usual, most int
	byToken     bool
}

func (r request) page(all []Object, p pages) reply {
	top, err := strconv.Atoi(cmp.Or(r.query.Get("$top"), strconv.Itoa(p.usual)))
	if err != nil || top < 1 || top > p.most {
		return badRequest(fmt.Sprintf("The limit of '%d' for Top query has been exceeded.", p.most))
	}
	// A token is good for its own collection alone, and holds what a careless client would lose.
	mark := base64.StdEncoding.EncodeToString(noise(28, r.path)) + "+/&"
	position := cmp.Or(r.query.Get("$skip"), "0")
	if p.byToken && r.query.Has("$skip") || !p.byToken && r.query.Has("$skiptoken") {
		return badRequest("This way of paging is not supported here.")
	} else if r.query.Has("$skiptoken") {
		position = strings.TrimPrefix(r.query.Get("$skiptoken"), mark)
	}
	from, err := strconv.Atoi(position)
	if err != nil || from < 0 {
		return badRequest("The skip token is not valid.")
	}
	empty := r.emptyPages > 0
	if from = min(from, len(all)); empty {
		r.emptyPages, top = r.emptyPages-1, 0
	}
	to, value := min(from+top, len(all)), []Object{}
	for _, o := range all[from:to] {
		value = append(value, r.selected(o))
	}
	answer := Object{"value": value}
	if to < len(all) || empty {
		query := maps.Clone(r.query)
		if p.byToken {
			query.Set("$skiptoken", mark+strconv.Itoa(to))
		} else {
			query.Set("$skip", strconv.Itoa(to))
		}
		answer["@odata.nextLink"] = r.origin + "/v1.0" + (&url.URL{Path: r.path}).EscapedPath() + "?" + query.Encode()
	}
	return ok(answer)
}

// condition is a $filter or a search: alternatives, each of terms that must all hold.
type condition [][][]string

// parse reads terms that and and or join. It returns each term's groups.
func parse(text string, term *regexp.Regexp, and, or string) (c condition, valid bool) {
	for c = (condition{nil}); ; {
		groups := term.FindStringSubmatch(text)
		if groups == nil {
			return nil, false
		}
		c[len(c)-1] = append(c[len(c)-1], groups[1:])
		var joined bool
		if text = text[len(groups[0]):]; text == "" {
			return c, true
		} else if text, joined = strings.CutPrefix(text, or); joined {
			c = append(c, nil)
		} else if text, joined = strings.CutPrefix(text, and); !joined {
			return nil, false
		}
	}
}

func (c condition) holds(term func([]string) bool) bool {
	return c == nil || slices.ContainsFunc(c, func(terms [][]string) bool {
		return !slices.ContainsFunc(terms, func(t []string) bool { return !term(t) })
	})
}

const odataString = `'(?:[^']|'')*'`

var filterTerm = regexp.MustCompile(`^(?:(\w+) (eq|ne|ge|lt) (` + odataString + `|true|false|[\d:T-]+Z)|(startswith)\((\w+),(` + odataString + `)\)|(\w+)/any\(a:a/(\w+) eq (` + odataString + `)\))`)

// filtered applies $filter, and then cuts a page.
func (r request) filtered(all []Object, p pages) reply {
	if !r.query.Has("$filter") {
		return r.page(all, p)
	}
	filter, valid := parse(r.query.Get("$filter"), filterTerm, " and ", " or ")
	if !valid {
		return badRequest("Invalid filter clause")
	}
	value := func(literal string) string {
		return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(literal, "'"), "'"), "''", "'"))
	}
	return r.page(slices.DeleteFunc(slices.Clone(all), func(o Object) bool {
		return !filter.holds(func(t []string) bool {
			switch {
			case t[3] != "":
				return strings.HasPrefix(strings.ToLower(o.text(t[4])), value(t[5]))
			case t[6] != "":
				return slices.ContainsFunc(o.Get(t[6]+".#."+t[7]).Array(), func(one gjson.Result) bool { return strings.EqualFold(one.Str, value(t[8])) })
			}
			return compare(strings.ToLower(o.text(t[0])), t[1], value(t[2]))
		})
	}), p)
}

func compare(a, operator, b string) bool {
	return map[string]bool{"eq": a == b, "ne": a != b, "ge": a >= b, ">=": a >= b, "lt": a < b, "<=": a <= b}[operator]
}

var kqlTerm = regexp.MustCompile(`^(?:(\w+)(:|>=|<=))?(?:"([^"]+)"|([\w-]+))`)

// parseKQL returns what tests a record's properties, of which "" is its text. Any other than those named is an error.
func parseKQL(query string, properties ...string) (matches func(map[string]string) bool, valid bool) {
	c, valid := parse(query, kqlTerm, " AND ", " OR ")
	for _, t := range slices.Concat(c...) {
		valid = valid && (t[0] == "" || slices.Contains(properties, t[0]))
	}
	return func(record map[string]string) bool {
		return c.holds(func(t []string) bool {
			if t[1] == ">=" || t[1] == "<=" {
				return compare(record[t[0]], t[1], t[3])
			}
			return strings.Contains(strings.ToLower(record[t[0]]), strings.ToLower(t[2]+t[3]))
		})
	}, valid
}
