package console

import (
	"cmp"
	"errors"
	"time"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"errand/admin/ui"
	"errand/bot/turns"
	"errand/integrations/accounts"
	"errand/models"
	"errand/models/people"
)

func profile(r *request) error {
	own, err1 := accounts.OwnedBy(r.scope, r.Viewer)
	looked, err2 := turns.Looks(r.scope, r.Viewer)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return r.render(r.T("profile.title"), func() templ.Component { return profilePage(r, own, looked) })
}

func saveProfile(r *request) error {
	lang, zone, err := r.locale()
	if err != nil {
		return err
	}
	theme := &fiber.Cookie{Name: ui.ThemeCookie, Path: "/", Expires: time.Now().AddDate(1, 0, 0), HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode}
	if chosen := r.value("theme"); chosen == "light" || chosen == "dark" {
		theme.Value = chosen
	}
	r.c.Cookie(theme)
	r.Flash = ui.Flash{Tone: ui.Good, Text: cmp.Or(lang, r.view.Workspace.Language).T("console.saved")}
	return r.write(func(tx *models.Tx) error { return at("name", people.SetOwn(tx, r.value("name"), lang, zone)) })
}
