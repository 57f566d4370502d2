package console

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"errand/admin/ui"
	"errand/bot/forms"
	"errand/bot/message"
	"errand/bot/web"
	"errand/locales"
	"errand/models"
)

// formAddress is the page of the form that a button opens. It leads back to the chat, if there is one.
func formAddress(action message.Action, id string, chat models.ID) string {
	query := url.Values{"action": {string(action)}, "id": {id}}
	if chat != "" {
		query.Set("chat", string(chat))
	}
	return "/form?" + query.Encode()
}

func (r *request) chatID() models.ID {
	if r.chat == nil {
		return ""
	}
	return r.chat.ID
}

func aForm(r *request) (err error) {
	if r.Query.Has("chat") {
		r.chat, err = web.Get(r.scope, r.actor, models.ID(r.Query.Get("chat")))
	}
	return err
}

func (r *request) formAction() message.Action { return message.Action(r.Query.Get("action")) }

// beforeForm is the page that a form was opened from.
func (r *request) beforeForm() ui.Link {
	switch {
	case r.chat != nil:
		return ui.Link{Address: chatAddress(r.chat.ID), Label: r.chat.Title}
	case r.formAction() == message.RunTool:
		return ui.Link{Address: "/chat", Label: r.T("chat.list")}
	}
	return ui.Link{Address: "/waiting", Label: r.T("nav.waiting")}
}

func showForm(r *request) error {
	if !r.Query.Has("action") {
		return r.c.Redirect("/waiting", fiber.StatusSeeOther)
	}
	return r.drawForm(r.Query.Get("id"), nil)
}

// drawForm shows a form with what was typed, or else why there is none any more.
func (r *request) drawForm(id string, faults map[string]string) error {
	form, err := r.Chats.Form(r.ctx, r.actor, r.formAction(), id)
	if refusal, refused := errors.AsType[*locales.Error](err); refused && !errors.Is(err, models.ErrNotFound) {
		return r.render(r.T("form.title"), func() templ.Component { return noFormPage(r, refusal.Text) })
	} else if err != nil {
		return err
	}
	// What was typed into an older version would undo the newer one unseen.
	if typed := r.typed(); r.form != nil && form.ID == r.value("id") {
		for at, input := range form.Inputs {
			form.Inputs[at].Value = typed[input.Name]
		}
	}
	return r.render(form.Title, func() templ.Component { return formPage(r, form, faults) })
}

// unsaved returns the texts that were typed into a form which is out of date, or gone.
func (r *request) unsaved(now message.Form) (texts []string) {
	typed := r.typed()
	if now.ID == typed["id"] {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		text := strings.ReplaceAll(typed[name], "\r\n", "\n")
		shown := slices.ContainsFunc(now.Inputs, func(input message.Input) bool {
			return input.Name == name && (input.Value == text || input.Options != nil)
		})
		if forms.IsInput(name) && strings.TrimSpace(text) != "" && !shown {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r *request) typed() map[string]string {
	values := map[string]string{}
	for name, value := range r.form {
		values[name] = strings.Join(value, ",")
	}
	return values
}

func sendForm(r *request) error {
	if !web.OpensPage(r.formAction(), r.value("id")) {
		return locales.E("chat.button_gone")
	}
	chat, faults, err := r.Chats.Submit(r.ctx, r.actor, r.chatID(), message.Form{Action: r.formAction(), ID: r.value("id")}, r.typed())
	if len(faults) > 0 {
		r.c.Status(fiber.StatusUnprocessableEntity)
		return r.drawForm(r.value("id"), faults)
	}
	if r.next = r.beforeForm().Address; chat != "" {
		r.next = chatAddress(chat)
	}
	return err
}

// fieldOf describes any input but a choice of several.
func fieldOf(p ui.Page, input message.Input, fault string) ui.Input {
	field := ui.Input{Name: input.Name, Label: labelOf(p, input), Help: input.Help, Value: input.Value, Error: fault, Optional: input.Optional}
	switch {
	case input.Kind == message.OneOf:
		if input.Optional || input.Value == "" {
			field.Options = []ui.Option{{}}
		}
		for _, option := range input.Options {
			field.Options = append(field.Options, ui.Option{Value: option.Value, Label: option.Label})
		}
	case input.Kind == message.Date:
		field.Type = "date"
	case input.Multiline:
		const fewest, most = 3, 14
		// A browser drops the line break that a text area starts with.
		field.Rows, field.Value = min(max(fewest, strings.Count(input.Value, "\n")+1), most), "\n"+input.Value
	}
	return field
}

func labelOf(p ui.Page, input message.Input) string {
	if input.Optional {
		return p.T("form.optional", "Label", input.Label)
	}
	return input.Label
}

func firstFault(form message.Form, faults map[string]string) int {
	return slices.IndexFunc(form.Inputs, func(input message.Input) bool { return faults[input.Name] != "" })
}
