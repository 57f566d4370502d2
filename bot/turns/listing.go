package turns

import (
	"fmt"
	"regexp"
	"strings"

	"errand/approvals"
	"errand/bot/commands"
	"errand/bot/message"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~#&]|^[-+]")

// plain keeps text from being read as Markdown.
func plain(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func (t *turn) listTools(words string) reply {
	const most, mostFound = 40, 10
	if words != "" {
		return t.listing(t.lang.T("tools.found"), approvals.Search(t.view, words, mostFound))
	}
	var tools []approvals.Usable
	total := 0
	for tool := range approvals.Tools(t.view) {
		if total++; total <= most {
			tools = append(tools, tool)
		}
	}
	answer := t.listing(t.lang.T("tools.yours"), tools)
	if total > most {
		answer.Markdown += paragraph + t.lang.T("tools.more", "Count", total-most)
	}
	return answer
}

// suggest answers a message that no model can.
func (t *turn) suggest(text string) reply {
	const most = 3
	return t.listing(t.lang.T("tools.suggested"), approvals.Search(t.view, text, most))
}

func (t *turn) listing(heading string, tools []approvals.Usable) reply {
	if len(tools) == 0 {
		text := t.lang.T("tools.none")
		for range approvals.Tools(t.view) {
			text = t.lang.T("tools.no_match")
			break
		}
		return reply{Message: message.Message{Markdown: text}}
	}
	var list strings.Builder
	list.WriteString(heading + "\n")
	for _, tool := range tools {
		fmt.Fprintf(&list, "\n- **%s** · %s", plain(tool.Called()), plain(tool.Source.Title))
		if !tool.Source.Obstacle.IsZero() {
			list.WriteString(" · " + t.lang.T("tools.needs_account"))
		} else if !tool.Ruling.Runs() {
			list.WriteString(" · " + t.lang.T("tools.asks_first"))
		}
		if gist := tool.Gist(); gist != "" {
			list.WriteString("  \n  " + plain(gist))
		}
		fmt.Fprintf(&list, "  \n  `%s`", strings.NewReplacer("`", "", "\n", " ").Replace(commands.Usage(tool.Handle, tool.Schema)))
	}
	return reply{personal: true, Message: message.Message{Markdown: list.String()}}
}
