package slack

import (
	"cmp"
	"regexp"
	"strings"
)

// Slack's markup knows three entities, and sequences such as <target|label>.
var (
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
	sequence = regexp.MustCompile(`<[^<>]+>`)
)

// typedText turns an incoming message back into what the person typed, less a
// mention of the bot at either end.
func typedText(text, botUser, botName string) string {
	if !strings.Contains(text, "<") {
		return strings.TrimSpace(unescape(text))
	}
	text = strings.TrimSpace(text)
	if end := strings.Index(text, ">") + 1; isMention(text[:end], botUser) {
		text = strings.TrimLeft(text[end:], ":,")
	}
	if start := strings.LastIndex(text, "<"); start >= 0 && isMention(text[start:], botUser) {
		text = text[:start]
	}
	text = sequence.ReplaceAllStringFunc(text, func(found string) string {
		if isMention(found, botUser) {
			return "@" + cmp.Or(botName, botUser)
		}
		target, label, _ := strings.Cut(found[1:len(found)-1], "|")
		return typedSequence(target, label)
	})
	return strings.TrimSpace(unescape(text))
}

func isMention(text, user string) bool {
	return text == "<@"+user+">" || strings.HasPrefix(text, "<@"+user+"|") && strings.Index(text, ">") == len(text)-1
}

func typedSequence(target, label string) string {
	switch {
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		return target[:1] + cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!date^"):
		return label
	case strings.HasPrefix(target, "!"):
		return "@" + strings.TrimPrefix(cmp.Or(label, strings.TrimPrefix(target[1:], "subteam^")), "@")
	case label == "":
		return strings.TrimPrefix(target, "mailto:")
	}
	// Slack links what looks like an address, and keeps what was typed as the label.
	_, bare, _ := strings.Cut(target, ":")
	if label == target || label == strings.TrimPrefix(bare, "//") || strings.HasPrefix(target, "tel:") {
		return label
	}
	return label + " (" + strings.TrimPrefix(target, "mailto:") + ")"
}
