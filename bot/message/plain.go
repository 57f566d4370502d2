package message

import "regexp"

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~#&]|^[-+]")

// Plain keeps text from being read as Markdown.
func Plain(text string) string { return markup.ReplaceAllString(text, `\$0`) }
