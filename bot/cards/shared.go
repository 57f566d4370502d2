package cards

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"errand/approvals"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/models"
)

// What one shared card holds. Each action's own lines and buttons take room from the arguments.
const (
	sharedActions = 5
	sharedRunes   = 2500
)

// Room is what is taken of a shared card.
type Room struct{ actions, fields, runes int }

// Take reports whether a call's arguments fit in whole, and counts them if so.
func (r *Room) Take(call *models.Call) bool {
	fields, cut := fit(Fields(call))
	with := Room{r.actions + 1, r.fields + len(fields), r.runes}
	for _, field := range fields {
		with.runes += utf8.RuneCountInString(field.Label + field.Value + field.Hint)
	}
	if cut > 0 || with.actions > sharedActions || with.fields > message.CardFields || with.runes > sharedRunes {
		return false
	}
	*r = with
	return true
}

// Shared draws calls on one card. It shortens values only if edits have made them outgrow it.
func Shared(scope models.Scope, reader *access.View, calls []*models.Call) (message.Message, error) {
	if len(calls) == 1 {
		return Card(scope, reader, calls[0])
	}
	var room Room
	return drawShared(scope, reader, calls, !slices.ContainsFunc(calls, func(call *models.Call) bool { return !room.Take(call) }))
}

func drawShared(scope models.Scope, reader *access.View, calls []*models.Call, whole bool) (message.Message, error) {
	lang := reader.Lang()
	card := message.Message{Title: lang.T("card.shared_title", "Count", len(calls)), Facts: facts(calls[0], lang)}
	for _, call := range calls {
		own := facts(call, lang)
		card.Facts = slices.DeleteFunc(card.Facts, func(fact message.Field) bool { return !slices.Contains(own, fact) })
	}
	waiting := 0
	for at, call := range calls {
		fields, cut := Fields(call), 0
		if !whole {
			fields, cut = fitIn(fields, message.CardFields/len(calls), sharedRunes/len(calls))
		}
		alone, err := draw(scope, reader, call, fields, cut)
		if err != nil {
			return card, err
		}
		item := message.Item{Title: strconv.Itoa(at+1) + ". " + shorten(alone.Title, message.OptionRunes), Fields: fields, Status: alone.Status, Buttons: alone.Buttons}
		item.Facts = slices.DeleteFunc(alone.Facts, func(fact message.Field) bool { return slices.Contains(card.Facts, fact) })
		if call.State == models.Waiting {
			waiting, card.Footer = waiting+1, alone.Footer+" "+lang.T("card.shared_waiting")
		} else {
			item.Text = alone.Footer
		}
		card.Items = append(card.Items, item)
	}
	if all := string(approvals.RefOfAll(calls)); waiting > 1 {
		card.Buttons = []message.Button{
			{Action: message.ConfirmAll, ID: all, Label: lang.T("card.confirm_all", "Number", waiting), Tone: message.Good},
			{Action: message.RejectAll, ID: all, Label: lang.T("card.reject_all", "Number", waiting), Tone: message.Bad},
		}
	}
	return card, nil
}
