package signin

import (
	"errors"

	"github.com/gofiber/fiber/v2"

	"errand/admin/ui"
	"errand/models"
	"errand/models/passes"
)

// proof says whether the way somebody signed in shows that the browser is theirs.
type proof bool

const (
	proved   proof = true
	unproved proof = false // a link from a chat can be forwarded
)

// startSession signs a person in, in place of whoever was, once the transaction commits.
func (d Door) startSession(c *fiber.Ctx, tx *models.Tx, person *models.Person, browser proof) error {
	visitor, session := Of(c), passes.NewSecret()
	tx.Actor.Person = person
	tx.AfterCommit(func() {
		visitor.Person = person
		setCookie(c, sessionCookie, session, passes.Life[models.Session])
	})
	_, err := passes.End(tx, visitor.session)
	if browser == proved {
		err = errors.Join(err, passes.Grant(tx, models.BrowserProof, visitor.Browser, person.ID))
	}
	return errors.Join(err, passes.Grant(tx, models.Session, passes.Hash(session), person.ID),
		tx.Audit(models.AuditEvent{Event: "session.started", Subject: person.Email, Outcome: string(models.Done), Detail: d.ClientIP(c)}))
}

func (d Door) leave(c *fiber.Ctx, hashes ...models.ID) error {
	for _, hash := range hashes {
		if err := passes.Revoke(c.UserContext(), d.Store, hash); err != nil {
			return err
		}
	}
	dropCookie(c, sessionCookie)
	return c.Redirect(ui.Local(c.FormValue("next")), fiber.StatusSeeOther)
}
