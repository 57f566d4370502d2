package cards

import (
	"slices"

	"github.com/tidwall/gjson"

	"errand/bot/message"
	"errand/integrations/access"
	"errand/models"
)

// Question draws a service's question. Its words are a field's value, so that they cannot pass for Errand's.
func Question(reader *access.View, q *models.Question) message.Message {
	lang, id, asker := reader.Lang(), string(q.ID), q.Shown.Integration
	card := message.Message{Title: lang.T("question.title", "Integration", asker), Facts: facts(&models.Call{Tool: q.Tool, Shown: q.Shown}, lang)}
	for words := range slices.Chunk([]rune(q.Message), message.CardFieldRunes) {
		card.Fields = append(card.Fields, message.Field{Label: lang.T("question.words", "Integration", asker), Value: string(words)})
	}
	if q.State != models.QuestionOpen {
		card.Status = []message.Status{{Text: lang.T("question.state." + string(q.State))}}
		return card
	}
	yes := message.Button{Action: message.Answer, ID: id, Label: lang.T("question.answer"), Tone: message.Good}
	if len(gjson.Get(q.Schema, "properties").Map()) == 0 {
		yes.Action, yes.Label = message.Accept, lang.T("question.accept")
	}
	card.Status = []message.Status{{Tone: message.Warning, Text: lang.T("question.caution", "Integration", asker)}}
	card.Footer = lang.T("question.until", "Time", reader.Clock(q.ExpiresAt))
	card.Buttons = []message.Button{yes, {Action: message.Decline, ID: id, Label: lang.T("question.decline"), Tone: message.Bad}}
	return card
}
