package console

import (
	"errors"
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"errand/admin/signin"
	"errand/admin/ui"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// consented takes Microsoft's answer, in a browser that need not be known: the link may have been sent on.
func (k Console) consented(c *fiber.Ctx, query url.Values) error {
	visitor := signin.Of(c)
	went, err := k.TakeConsent(c.UserContext(), query)
	if _, refused := errors.AsType[*locales.Error](err); err != nil && (!refused || went.Of == nil) {
		return err
	} else if went.Next != "" {
		return c.Redirect(went.Next, fiber.StatusSeeOther)
	}
	tone, text := ui.Good, locales.T("consent.given", "Title", went.Of.Title)
	if err != nil {
		tone, text = ui.Bad, locales.Of(err)
	}
	if visitor.Person == nil || visitor.Person.ID != went.Asker.ID {
		page := visitor.Titled(locales.T("consent.title"))
		return ui.Render(c, ui.Notice(page, tone, text.In(page.Lang)))
	}
	signin.SetFlash(c, ui.Flash{Tone: tone, Text: text.In(visitor.Lang)})
	return c.Redirect(either(went.Of.DraftUntil != 0, "/add/"+string(went.Of.ID)+"/consent", addressOf(went.Of, "access")), fiber.StatusSeeOther)
}

func consentStep(r *request) error {
	if r.source.Kind != models.MicrosoftKind {
		return r.c.Redirect(r.step("account"))
	}
	return r.render(r.T("wizard.add", "Title", r.source.Title), func() templ.Component { return consentStepPage(r) })
}

func reportConsent(r *request) error {
	return r.change(func(tx *models.Tx, of *models.Integration) error {
		if _, err := catalog.ReportConsent(tx, of); err != nil {
			return err
		}
		return r.confirm(question{title: locales.T("consent.report"), button: locales.T("consent.report_yes"), effects: []locales.Text{locales.T("consent.report_effect", "Scopes", shortScopes(of.Connection.Auth.Quirks.Scopes))}})
	})
}
