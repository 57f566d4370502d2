package ui

import (
	"regexp"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"errand/locales"
)

// TokenField names the hidden field that ties a form to its browser.
const TokenField = "csrf"

// Page is what every page needs.
type Page struct {
	Lang  locales.Lang
	Title string
	// Token goes into each form.
	Token string
	// Reload, if set, is where the page goes by itself after ReloadAfter seconds.
	Reload      string
	ReloadAfter int
}

// T renders a text in the page's language.
func (p Page) T(id string, pairs ...any) string { return p.Lang.T(id, pairs...) }

// Titled returns the page with a title.
func (p Page) Titled(title locales.Text) Page {
	p.Title = title.In(p.Lang)
	return p
}

// Tone colours a status.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Input is a labelled text field.
type Input struct {
	Name, Label, Value, Error string
	Secret, Focus             bool
}

// Local returns an address if it is a path on this site, and else the home page.
func Local(address string) string {
	if localPath.MatchString(address) {
		return address
	}
	return "/"
}

var localPath = regexp.MustCompile(`^/\w[\w/.?=&%-]*$`)

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"

// Render answers with a page whose forms stay on this site.
func Render(c *fiber.Ctx, page templ.Component) error {
	return render(c, page, policy+"; form-action 'self'")
}

// RenderLeaving is Render for a page whose form goes on to a provider, and through any of its redirects.
func RenderLeaving(c *fiber.Ctx, page templ.Component) error { return render(c, page, policy) }

func render(c *fiber.Ctx, page templ.Component, policy string) error {
	c.Set(fiber.HeaderContentSecurityPolicy, policy)
	return page.Render(c.UserContext(), c.Type("html", "utf-8").Response().BodyWriter())
}
