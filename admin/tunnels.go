package admin

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/gofiber/fiber/v2"

	"errand/integrations/connector"
	"errand/integrations/tunnel"
	"errand/models"
)

func (o Options) openTunnel(c *fiber.Ctx) error {
	if c.Get(fiber.HeaderUpgrade) == "" { // before a token is spent behind a proxy that passes on no WebSocket
		return fiber.ErrUpgradeRequired
	}
	take, err := o.Console.Hub.Admit(context.Background(), headerOf(c))
	if errors.Is(err, connector.ErrUnknown) {
		c.Set(tunnel.RefusedHeader, "unknown")
		return c.SendStatus(fiber.StatusUnauthorized)
	} else if err != nil {
		return err
	}
	handOver(c, take)
	return nil
}

func (o Options) openRelay(c *fiber.Ctx) error {
	take := o.Console.Hub.Relay(models.ID(c.Params("tunnel")))
	if take == nil {
		return c.SendStatus(fiber.StatusMisdirectedRequest)
	}
	handOver(c, take)
	return nil
}

// handOver passes on the connection itself, as fasthttp's stand-in for it cannot be closed while it is read.
func handOver(c *fiber.Ctx, take connector.Taker) {
	conn, header := c.Context().Conn(), headerOf(c)
	c.Context().HijackSetNoResponse(true)
	c.Context().Hijack(func(net.Conn) {
		if socket, err := tunnel.Accept(conn, header); err == nil { // it has answered otherwise
			take(socket)
		}
	})
}

func headerOf(c *fiber.Ctx) http.Header {
	header := http.Header{}
	for name, value := range c.Request().Header.All() {
		header.Add(string(name), string(value))
	}
	return header
}
