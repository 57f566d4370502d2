package signin

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"errand/admin/ui"
)

const flashCookie = "errand_flash"

// SetFlash leaves a line for the page that a redirect leads to.
func SetFlash(c *fiber.Ctx, flash ui.Flash) {
	const longest = 700 // characters, which fit a cookie in any script
	setCookie(c, flashCookie, base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %.*s", flash.Tone, longest, flash.Text)), time.Minute)
}

// TakeFlash returns that line once.
func TakeFlash(c *fiber.Ctx) ui.Flash {
	left, err := base64.RawURLEncoding.DecodeString(cookie(c, flashCookie))
	if err != nil || len(left) == 0 || c.Method() != fiber.MethodGet {
		return ui.Flash{}
	}
	dropCookie(c, flashCookie)
	tone, text, _ := strings.Cut(string(left), " ")
	return ui.Flash{Tone: ui.Tone(tone), Text: text}
}
