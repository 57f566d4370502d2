package kind

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	maxLinks     = 20
	maxLinkBytes = 2048
	maxLinkDepth = 6
)

// Member names, best first, in lower case and without "_".
var (
	pageNames = []string{"htmlurl", "weburl", "weblink", "htmllink", "webviewlink", "permalink", "permalinkurl", "browserurl"}
	// These also name endpoints and avatars, so they count only beside a title.
	vagueNames = []string{"url", "link"}
	linkNames  = slices.Concat(pageNames, vagueNames)
	titleNames = []string{"title", "subject", "summary", "displayname", "fullname", "name", "identifier", "key"}
	// A record's other members are its author, labels and the like: not what was asked for.
	listNames = []string{"items", "results", "records", "data", "value"}
)

// Links are those of one result, each once.
type Links []Link

// Add keeps an address if it is fit to be a link.
func (l *Links) Add(title, address string) {
	if len(*l) < maxLinks && linkable(address) && !slices.ContainsFunc(*l, func(known Link) bool { return known.URL == address }) {
		*l = append(*l, Link{Title: Excerpt(title), URL: address})
	}
}

func linkable(address string) bool {
	if len(address) > maxLinkBytes || address != Clean(address) || strings.ContainsFunc(address, unicode.IsSpace) || strings.ContainsAny(address, `<>"\`) {
		return false
	}
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && u.User == nil
}

// FindIn adds the links to the records in a text, if it is JSON.
func (l *Links) FindIn(text string) {
	if text = strings.TrimSpace(text); text != "" && (text[0] == '{' || text[0] == '[') && strings.Contains(text, "http") {
		l.walk(gjson.Parse(text), maxLinkDepth)
	}
}

func (l *Links) walk(value gjson.Result, depth int) {
	if depth == 0 || value.Type != gjson.JSON {
		return
	}
	isRecord := value.IsObject() && l.addRecord(value)
	value.ForEach(func(name, member gjson.Result) bool {
		if !isRecord || slices.Contains(listNames, name.Str) {
			l.walk(member, depth-1)
		}
		return len(*l) < maxLinks
	})
}

func (l *Links) addRecord(object gjson.Result) bool {
	address, title := choice{rank: len(linkNames)}, choice{rank: len(titleNames)}
	object.ForEach(func(key, member gjson.Result) bool {
		if member.Str != "" {
			name := strings.ToLower(strings.ReplaceAll(key.Str, "_", ""))
			title.consider(slices.Index(titleNames, name), member.Str)
			if rank := slices.Index(linkNames, name); rank >= 0 && linkable(member.Str) {
				address.consider(rank, member.Str)
			}
		}
		return true
	})
	if address.text == "" || title.text == "" && address.rank >= len(pageNames) {
		return false
	}
	l.Add(title.text, strings.Clone(address.text)) // a slice would keep the whole result in memory
	return true
}

type choice struct {
	rank int
	text string
}

func (c *choice) consider(rank int, text string) {
	if rank >= 0 && rank < c.rank {
		c.rank, c.text = rank, text
	}
}
