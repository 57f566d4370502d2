package console

import (
	"errors"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"errand/admin/signin"
	"errand/admin/ui"
	"errand/bot/web"
	"errand/integrations/catalog"
	"errand/integrations/connect"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

const progressPath = "/connecting/"

// invitation shows what a link invites to and, on a post, starts it.
func (k Console) invitation(c *fiber.Ctx) error {
	visitor := signin.Of(c)
	i, err := k.Follow(c.UserContext(), c.Params("link"), visitor.Browser)
	switch visitor.Speak(i.Lang); {
	case errors.Is(err, connect.ErrLinkExpired) && c.Query("again") == "":
		// The button that opened this page also renews its link, and may be a moment behind.
		page := visitor.Titled(locales.T("page.checking"))
		page.Reload, page.ReloadAfter = c.Path()+"?again=1", 2
		return ui.Render(c.Status(fiber.StatusGone), ui.Notice(page, "", locales.Of(err).In(page.Lang)))
	case errors.Is(err, connect.ErrOtherPerson):
		return ui.Render(c.Status(fiber.StatusForbidden), otherPerson(visitor.Titled(locales.T("page.refused")), c.Path()))
	case err != nil:
		return err
	}
	typed := map[string]string{}
	if c.Method() == fiber.MethodPost {
		for _, field := range i.Fields {
			typed[field.Name] = c.FormValue(field.Name)
		}
		var next connect.Next
		if next, err = k.start(c, i, typed); err == nil && next.Provider != "" {
			return c.Redirect(next.Provider, fiber.StatusSeeOther)
		} else if err == nil {
			return c.Redirect(progressPath+string(next.Attempt), fiber.StatusSeeOther)
		} else if _, refused := errors.AsType[*locales.Error](err); !refused || errors.Is(err, connect.ErrLinkUsed) {
			return err
		}
		c.Status(fiber.StatusUnprocessableEntity)
	}
	page := visitor.Titled(prompts.Title(i.Prompt, i.Of))
	inputs, problem := inputsOf(page.Lang, i.Fields, typed, err)
	return ui.RenderLeaving(c, invitationPage(page, i, inputs, problem))
}

func (k Console) start(c *fiber.Ctx, i connect.Invitation, typed map[string]string) (connect.Next, error) {
	if !k.Limiter.Allow("link/" + string(i.Person.ID)) {
		return connect.Next{}, &locales.Error{Text: k.Limiter.Refusal()}
	}
	return k.Start(c.UserContext(), i, signin.Of(c).Browser, typed)
}

// inputsOf puts a refusal beside its field, or else returns it for the whole form.
func inputsOf(lang locales.Lang, fields []connect.Field, typed map[string]string, refusal error) (inputs []ui.Input, problem string) {
	blamed, _ := errors.AsType[catalog.FieldError](refusal)
	if refusal != nil {
		problem = locales.Of(refusal).In(lang)
	}
	for at, field := range fields {
		input := ui.Input{Name: field.Name, Label: field.Label.In(lang), Value: typed[field.Name], Secret: field.Secret, Focus: at == 0 && blamed.Field == ""}
		if field.Name == blamed.Field {
			input.Error, input.Focus, problem = problem, true, ""
		}
		inputs = append(inputs, input)
	}
	return inputs, problem
}

// cameFrom returns the page of the console on which a prompt began, if it did on one.
func cameFrom(prompt *models.Prompt) string {
	switch {
	case prompt == nil:
	case prompt.Place == models.AsLink:
		return prompt.Address
	case web.ChatOf(prompt) != "":
		return chatAddress(web.ChatOf(prompt))
	}
	return ""
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Host
	}
	return address
}

func (k Console) callback(c *fiber.Ctx) error {
	query, _ := url.ParseQuery(string(c.Request().URI().QueryString())) // what cannot be read is missing
	if catalog.IsConsent(query) {
		return k.consented(c, query)
	}
	attempt, err := k.Callback(c.UserContext(), signin.Of(c).Browser, query)
	if err != nil {
		return err
	}
	return c.Redirect(progressPath+string(attempt), fiber.StatusSeeOther)
}

func (k Console) progress(c *fiber.Ctx) error {
	visitor := signin.Of(c)
	p, err := k.Progress(c.UserContext(), models.ID(c.Params("attempt")), visitor.Browser)
	if err != nil {
		return err
	}
	visitor.Speak(p.Lang)
	c.Set(stepHeader, string(p.Step))
	page := visitor.Titled(locales.T("page.step." + string(p.Step)))
	return ui.Render(c, progressPage(page, p))
}

func (k Console) review(c *fiber.Ctx) error {
	if err := k.Review(c.UserContext(), models.ID(c.Params("attempt")), signin.Of(c).Browser, c.FormValue("answer") == "accept"); err != nil {
		return err
	}
	return c.Redirect(c.Path(), fiber.StatusSeeOther)
}
