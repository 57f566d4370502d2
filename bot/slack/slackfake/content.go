package slackfake

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxContent is where Slack was seen to refuse a post. How it counts is not
// documented; here each text counts, with a little for each object.
const (
	maxContent     = 12_000
	objectOverhead = 20
)

var (
	sequence = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
)

// object is any block, element or text object.
type object struct {
	Type     string          `json:"type"`
	Text     json.RawMessage `json:"text"`  // a string or a text object
	Style    json.RawMessage `json:"style"` // a word or a set of flags
	Elements []object        `json:"elements"`
	Rows     [][]object      `json:"rows"`
	URL      string          `json:"url"`
	Action   string          `json:"action_id"`
	BlockID  string          `json:"block_id"`
	Value    string          `json:"value"`
	Indent   int             `json:"indent"`
	Offset   int             `json:"offset"`
}

// reader shows content as Slack would, and checks it on the way.
type reader struct {
	post    *Post
	text    strings.Builder
	size    int
	tables  int
	invalid bool
	// itemStart is where the text after the last divider begins.
	itemStart int
}

func (p *Post) readContent(args url.Values) (refusal string) {
	var blocks []object
	if arg := args.Get("blocks"); arg != "" {
		if json.Unmarshal([]byte(arg), &blocks) != nil {
			return "invalid_blocks_format"
		}
		p.Blocks = json.RawMessage(arg)
	}
	r := reader{post: p}
	r.require(len(blocks) <= 50)
	for _, block := range blocks {
		r.block(block)
	}
	p.Text = strings.TrimSuffix(r.text.String(), "\n")
	if fallback := p.readMarkup(p.Fallback); len(blocks) == 0 {
		p.Text = fallback
	}
	hasLink := len(p.Links) > 0 || strings.Contains(p.Fallback, "://")
	p.Unfurls = p.Unfurls || hasLink && (args.Get("unfurl_links") != "false" || args.Get("unfurl_media") != "false")
	switch {
	case r.invalid:
		return "invalid_blocks"
	case r.size > maxContent:
		return "msg_blocks_too_long"
	case len(blocks) == 0 && p.Fallback == "":
		return "no_text"
	}
	return ""
}

// readMarkup notes the links and mentions in mrkdwn, and returns what shows.
func (p *Post) readMarkup(markup string) string {
	return unescape(sequence.ReplaceAllStringFunc(markup, func(found string) string {
		parts := sequence.FindStringSubmatch(found)
		if strings.ContainsAny(parts[1][:1], "@!") {
			p.Pings = append(slices.Clip(p.Pings), parts[1])
		} else {
			p.Links = append(slices.Clip(p.Links), unescape(parts[1]))
		}
		return cmp.Or(parts[2], parts[1])
	}))
}

func (r *reader) require(valid bool) { r.invalid = r.invalid || !valid }

// counted returns an object's own text, which must have 1 to limit characters.
func (r *reader) counted(o object, limit int) string {
	text := word(o.Text)
	runes := utf8.RuneCountInString(text)
	r.require(runes > 0 && runes <= limit)
	r.size += runes + len(o.URL) + objectOverhead
	return text
}

func word(raw json.RawMessage) (text string) {
	_ = json.Unmarshal(raw, &text) // anything else reads as empty
	return text
}

func (o object) label() (text object) {
	_ = json.Unmarshal(o.Text, &text) // anything else has no valid type
	return text
}
