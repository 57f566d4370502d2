package admin

import (
	"bytes"
	"net"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/realclientip/realclientip-go"
)

// clientIP believes X-Forwarded-For only as far back as trusted proxies wrote it.
func clientIP(trusted []net.IPNet) func(*fiber.Ctx) string {
	strategy := realclientip.Must(realclientip.NewRightmostTrustedRangeStrategy(fiber.HeaderXForwardedFor, trusted))
	return func(c *fiber.Ctx) string {
		peer := c.Context().RemoteIP().String()
		hops := bytes.Join(append(c.Request().Header.PeekAll(fiber.HeaderXForwardedFor), []byte(peer)), []byte(","))
		if client := strategy.ClientIP(http.Header{fiber.HeaderXForwardedFor: {string(hops)}}, ""); client != "" {
			return client
		}
		return peer
	}
}
