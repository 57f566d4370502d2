package slack

import (
	"errand/bot/message/chars"
	"errand/bot/message/markdown"
)

// Short names for what nearly every line of a layout needs.
var (
	prefix, shorten, cut, runeStart = chars.Prefix, chars.Shorten, chars.Cut, chars.RuneStart
	reveal, revealOnOneLine         = chars.Reveal, chars.RevealOnOneLine
	spellHidden, markHidden         = chars.Spell, chars.Mark
	linkable                        = markdown.Linkable
)
