// Package console is Errand's web pages.
package console

import (
	"github.com/gofiber/fiber/v2"

	"errand/admin/setup"
	"errand/admin/signin"
	"errand/approvals"
	"errand/integrations/access"
	"errand/integrations/connect"
	"errand/integrations/prompts"
)

// Console serves the pages.
type Console struct {
	connect.Flow
	Directory *access.Directory
	Limiter   *approvals.Limiter
	Setup     *setup.Setup
}

// Mount adds the pages behind a signin.Door.
func (k Console) Mount(pages fiber.Router) {
	pages.Get(prompts.LinkPath+":link", k.invitation)
	pages.Post(prompts.LinkPath+":link", k.invitation)
	pages.Get(connect.CallbackPath, k.callback)
	pages.Get(progressPath+":attempt", k.progress)
	pages.Post(progressPath+":attempt", k.review)

	pages.Get("/", signin.Required, k.home)
	pages.Post("/integrations/:id/connect", signin.Required, k.addAccount)
	pages.Post("/accounts/:id/renew", signin.Required, k.renewAccount)
	pages.Post("/accounts/:id/test", signin.Required, k.testAccount)
}
