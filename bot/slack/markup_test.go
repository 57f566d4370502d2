package slack

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkupBecomesWhatWasTyped(t *testing.T) {
	for markup, typed := range map[string]string{
		"<@UBOT> help":                     "help",
		"<@UBOT|errand>: help":             "help",
		"help <@UBOT>":                     "help",
		"<@UBOT>":                          "",
		"tell <@UBOT> and <@U2> so":        "tell @errand and @U2 so",
		"a &lt;b&gt; &amp;lt; c":           "a <b> &lt; c",
		"&lt;@UBOT&gt; hi":                 "<@UBOT> hi",
		"url=<https://a.io/?x=1&amp;y=2>":  "url=https://a.io/?x=1&y=2",
		"host=<http://a.io|a.io>":          "host=a.io",
		"<https://a.io/7|the ticket>":      "the ticket (https://a.io/7)",
		"to=<mailto:o@a.io|o@a.io>":        "to=o@a.io",
		"<tel:+49301|+49 30 1>":            "+49 30 1",
		"<#C1|general> <#C2|> <!here>":     "#general #C2 @here",
		"<!subteam^S1|@ops> <!subteam^S2>": "@ops @S2",
		"<!date^1392734382^{date}|Feb 18>": "Feb 18",
		"*a* `b`\n_c_":                     "*a* `b`\n_c_",
	} {
		assert.Equal(t, typed, typedText(markup, "UBOT", "errand"), markup)
	}
}

func FuzzTypedText(f *testing.F) {
	f.Add("<@UBOT> a &amp; <https://a.io|b> <!here>")
	f.Fuzz(func(t *testing.T, text string) {
		typedText(text, "UBOT", "errand")
		assert.Equal(t, strings.TrimSpace(text), typedText("<@UBOT> "+escape(text), "UBOT", "errand"))
	})
}
