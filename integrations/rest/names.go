package rest

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxName is the longest name of an endpoint or an argument, as model providers take no more.
const MaxName = 64

var (
	validName     = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	validArgument = regexp.MustCompile(`^` + argumentName + `$`)
	wordStart     = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// As in HTTPServer, but not in IDs.
	afterInitials = regexp.MustCompile(`([A-Z])([A-Z](?:[a-z]{2}|[a-rt-z]))`)
	notInName     = regexp.MustCompile(`[^a-z0-9]+`)
	notInArgument = regexp.MustCompile(`[^\w.-]+`)
	comparisons   = strings.NewReplacer("<=", "_lte", ">=", "_gte", "<", "_lt", ">", "_gt", "!=", "_ne")
)

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(strings.ReplaceAll(text, "ß", "ss")))
}

// SnakeCase writes any words in lower case with underscores. The result may be empty.
func SnakeCase(words string) string {
	words = afterInitials.ReplaceAllString(wordStart.ReplaceAllString(withoutAccents(words), "${1}_$2"), "${1}_$2")
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(words), "_"), "_")
}

// ArgumentName returns a name that every model can write, as close as can be to a service's own.
func ArgumentName(wire string) string {
	if !validArgument.MatchString(wire) {
		wire = cmp.Or(strings.Trim(notInArgument.ReplaceAllString(comparisons.Replace(withoutAccents(wire)), "_"), "_"), "value")
	}
	if !validArgument.MatchString(wire) {
		wire = "_" + wire
	}
	return wire[:min(len(wire), MaxName)]
}

// Names hands out each name once.
type Names map[string]int

// Take returns the name, cut to MaxName and numbered if it is taken.
func (n Names) Take(wanted string) string {
	wanted = wanted[:min(len(wanted), MaxName)]
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		suffix := "_" + strconv.Itoa(n[wanted])
		name = wanted[:min(len(wanted), MaxName-len(suffix))] + suffix
	}
	n[name] = 1
	return name
}

// Argument names a parameter after its wire name, with its place in front if that name is taken.
func (n Names) Argument(p *Parameter, wire string) {
	name := ArgumentName(wire)
	if n[name] > 0 {
		name = string(p.In) + "_" + name
	}
	if p.Name, p.Wire = n.Take(name), ""; p.Name != wire {
		p.Wire = wire
	}
}

var verbs = map[string]string{"POST": "create", "PUT": "update", "PATCH": "update"}

// NameFor makes a name from a method and a path: GET /v1/pets/{id}/toys gives get_pets_toys.
func NameFor(method, path string) string {
	words := []string{cmp.Or(verbs[method], strings.ToLower(method))}
	path, _, _ = strings.Cut(path, "?")
	segments := strings.Split(strings.Trim(path, "/"), "/")
	for i, segment := range segments {
		switch names := PathPlaceholders(segment); {
		case names == nil && !versionOrAPI.MatchString(segment):
			words = append(words, strings.TrimSuffix(segment, ".json"))
		case names != nil && i == len(segments)-1:
			words = append(words, "by", names[0])
		}
	}
	name := SnakeCase(strings.Join(words, " "))
	return strings.TrimRight(name[:min(len(name), MaxName)], "_")
}

var versionOrAPI = regexp.MustCompile(`(?i)^(api|rest|v?\d[\d.-]*)$`)
