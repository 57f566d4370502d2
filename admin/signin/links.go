package signin

import (
	"cmp"
	"errors"

	"github.com/gofiber/fiber/v2"

	"errand/admin/ui"
	"errand/locales"
	"errand/models"
	"errand/models/passes"
)

// ForgetPath ends a browser's session and its proof, and goes on to the form's "next".
const ForgetPath = "/forget"

var errLinkSpent = locales.E("page.link_spent")

// Mount adds the pages for signing in and out.
func (d Door) Mount(pages fiber.Router) {
	pages.Get(passes.LinkPath+":secret", d.followLink)
	pages.Post(passes.LinkPath+":secret", d.followLink)
	pages.Post("/signout", func(c *fiber.Ctx) error { return d.leave(c, Of(c).session) })
	pages.Post(ForgetPath, func(c *fiber.Ctx) error { return d.leave(c, Of(c).session, Of(c).Browser) })
}

// followLink asks before it spends a link from a chat, as scanners follow those too.
func (d Door) followLink(c *fiber.Ctx) error {
	visitor := Of(c)
	link, person, err := passes.Find(c.UserContext(), d.Store, passes.Hash(c.Params("secret")), models.ChatLink, models.OperatorLink)
	if link == nil {
		return cmp.Or(err, errLinkSpent)
	}
	if err := d.speakTo(c, person); err != nil {
		return err
	}
	if c.Method() == fiber.MethodHead || c.Method() == fiber.MethodGet && link.Kind == models.ChatLink {
		return ui.Render(c, greeting(visitor.Titled(locales.T("page.sign_in")), person.Email))
	}
	session := passes.NewSecret()
	visitor.Person = person
	err = d.Store.Write(c.UserContext(), visitor.Actor(), func(tx *models.Tx) error {
		if unspent, err := passes.End(tx, link.ID); !unspent {
			return cmp.Or(err, errLinkSpent)
		}
		_, err := passes.End(tx, visitor.session)
		if link.Kind == models.OperatorLink {
			err = errors.Join(err, passes.Grant(tx, models.BrowserProof, visitor.Browser, person.ID))
		}
		return errors.Join(err, passes.Grant(tx, models.Session, passes.Hash(session), person.ID),
			tx.Audit(models.AuditEvent{Event: "session.started", Subject: person.Email, Outcome: string(models.Done), Detail: d.ClientIP(c)}))
	})
	if err != nil {
		return err
	}
	d.setCookie(c, sessionCookie, session, passes.Life[models.Session])
	return c.Redirect("/", fiber.StatusSeeOther)
}

func (d Door) leave(c *fiber.Ctx, hashes ...models.ID) error {
	for _, hash := range hashes {
		if err := passes.Revoke(c.UserContext(), d.Store, hash); err != nil {
			return err
		}
	}
	d.setCookie(c, sessionCookie, "", -1)
	return c.Redirect(ui.Local(c.FormValue("next")), fiber.StatusSeeOther)
}
