package lobby

import (
	"strings"

	"errand/bot/message"
	"errand/integrations/access"
	"errand/models"
)

// Welcome says what this person can do.
func (h Host) Welcome() message.Message {
	const mostToConnect = 5
	lang := h.View.Lang()
	opening := lang.T("welcome.without_model")
	if h.HasModel {
		opening = lang.T("welcome.with_model")
	}
	m := message.Message{Title: lang.T("welcome.title", "Name", h.View.Person.Called()), Buttons: h.suggestionButtons(), Footer: lang.T("welcome.help")}
	lines := []string{opening}
	if ready := h.ready(); len(ready) > 0 {
		lines = append(lines, lang.T("welcome.ready", "Names", message.Plain(h.titles(ready))))
	}
	for _, source := range h.View.Seen() {
		if source.Obstacle.Need == models.NeedAccount && len(m.Items) < mostToConnect {
			m.Items = append(m.Items, message.Item{Title: source.Title, Buttons: h.nextStep(source)})
		}
	}
	if len(m.Items) > 0 {
		lines = append(lines, lang.T("welcome.connect"))
	} else if len(lines) == 1 {
		lines = append(lines, h.nothingYet())
	}
	m.Markdown = strings.Join(lines, "\n\n")
	return m
}

func (h Host) nothingYet() string {
	if h.View.Person.Role == models.Member {
		return h.View.Lang().T("welcome.nothing")
	}
	return h.View.Lang().T("welcome.nothing_builder")
}

func (h Host) titles(sources []*access.Source) string {
	const most = 10
	var titles []string
	for _, source := range sources[:min(len(sources), most)] {
		titles = append(titles, source.Title)
	}
	if len(sources) > most {
		titles = append(titles, h.View.Lang().T("welcome.more", "Count", len(sources)-most))
	}
	return strings.Join(titles, ", ")
}
