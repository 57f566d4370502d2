package console

import (
	"github.com/gofiber/fiber/v2"

	"errand/admin/signin"
	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/connect"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

var tones = map[access.Mood]ui.Tone{access.Unused: ui.Neutral, access.Well: ui.Good, access.Unwell: ui.Warning}

func (k Console) viewOf(c *fiber.Ctx) (*access.View, error) {
	person := signin.Of(c).Person
	return k.Directory.View(c.UserContext(), person.WorkspaceID, person.ID)
}

func (k Console) home(c *fiber.Ctx) error { return k.showAccounts(c, connect.Verdict{}) }

func (k Console) showAccounts(c *fiber.Ctx, tested connect.Verdict) error {
	view, err := k.viewOf(c)
	if err != nil {
		return err
	}
	holdings, err := access.Holdings(k.Store.Read(c.UserContext(), view.Workspace.ID), view)
	if err != nil {
		return err
	}
	return ui.Render(c, homePage(signin.Of(c).Titled(locales.T("desk.accounts")), signin.Of(c).Actor(), holdings, tested))
}

func (k Console) addAccount(c *fiber.Ctx) error {
	view, err := k.viewOf(c)
	if err != nil {
		return err
	}
	source := view.SourceByID(models.ID(c.Params("id")))
	if source == nil {
		return fiber.ErrNotFound
	}
	return k.offer(c, source.Integration, accounts.Name{Owner: view.Person})
}

func (k Console) account(c *fiber.Ctx) (accounts.Held, error) {
	return accounts.Load(k.Store.Read(c.UserContext(), signin.Of(c).Person.WorkspaceID), models.ID(c.Params("id")))
}

func (k Console) renewAccount(c *fiber.Ctx) error {
	h, err := k.account(c)
	if err != nil {
		return err
	}
	return k.offer(c, h.Of, h.Label())
}

func (k Console) offer(c *fiber.Ctx, of *models.Integration, name accounts.Name) error {
	prompt, err := k.Offer(c.UserContext(), signin.Of(c).Actor(), connect.Asker{}, of, name)
	if err != nil {
		return err
	}
	return c.Redirect(prompts.LinkPath+prompt.Link, fiber.StatusSeeOther)
}

func (k Console) testAccount(c *fiber.Ctx) error {
	h, err := k.account(c)
	if err != nil {
		return err
	}
	verdict, err := k.Test(c.UserContext(), signin.Of(c).Actor(), h)
	if err != nil {
		return err
	}
	return k.showAccounts(c, verdict)
}
