package tunnel

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"errand/locales"
)

// LongestPause is about the most that a connector waits before it tries again.
const LongestPause = 3 * time.Second

// Connector is the end of the tunnel in the company's network.
type Connector struct {
	// URL is Errand's public address. Token is needed only until KeyFile holds an enrolled key.
	URL, Token, KeyFile string
	Allow               *AllowList
	Version             string
	// Tell hears what its operator should know.
	Tell func(locales.Text)
}

// CheckURL refuses an address that is not Errand's, or that the key would reach unencrypted.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" || u.Scheme != "https" && u.Scheme != "http" {
		return locales.E("tunnel.bad_url")
	}
	if ip, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "http" && u.Hostname() != "localhost" && !ip.IsLoopback() {
		return locales.E("tunnel.needs_tls")
	}
	return nil
}

// Run keeps a tunnel open until the context ends, or Errand refuses the connector for good.
func (c Connector) Run(ctx context.Context) error {
	if err := CheckURL(c.URL); err != nil {
		return err
	}
	id, pending, err := loadIdentity(c.KeyFile, c.Token)
	if err != nil {
		return err
	}
	pauses := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: LongestPause}
	pauses.Reset()
	for told := ""; ; {
		socket, err := c.connect(ctx, id, pending)
		switch answer, _ := errors.AsType[*AnswerError](err); {
		case answer != nil && answer.Final && pending:
			_ = os.Remove(c.KeyFile + pendingSuffix) // it is worth nothing
			return locales.E("tunnel.bad_token")
		case answer != nil && answer.Final:
			return locales.E("tunnel.revoked")
		case err == nil:
			if pending {
				if err := os.Rename(c.KeyFile+pendingSuffix, c.KeyFile); err != nil {
					socket.Close()
					return locales.E("tunnel.cannot_save", "Path", c.KeyFile, "Cause", err)
				}
				c.Tell(locales.T("tunnel.enrolled", "Path", c.KeyFile))
			}
			since := time.Now()
			c.serve(ctx, socket)
			if pending, told = false, ""; time.Since(since) > LongestPause {
				pauses.Reset()
			}
		case ctx.Err() == nil && err.Error() != told:
			told = err.Error()
			c.Tell(locales.T("tunnel.cannot_connect", "URL", c.URL, "Cause", err))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pauses.NextBackOff()):
		}
	}
}

func (c Connector) connect(ctx context.Context, id identity, pending bool) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	header := http.Header{"Authorization": {"Bearer " + id.Key}, VersionHeader: {c.Version}, "User-Agent": {"errand-connector"}}
	if pending {
		header.Set(TokenHeader, c.Token)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout}
	defer transport.CloseIdleConnections()
	socket, err := Connect(ctx, transport, strings.TrimRight(c.URL, "/")+Path, header)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the rest repeats the address
	}
	return socket, err
}

func (c Connector) serve(ctx context.Context, socket net.Conn) {
	c.Tell(locales.T("tunnel.connected", "URL", c.URL))
	err := Serve(ctx, socket, func(ctx context.Context, target string) (net.Conn, error) {
		conn, err := c.Allow.Dial(ctx, target)
		if err != nil && failureOf(err).Reason == NotAllowed {
			c.Tell(locales.T("tunnel.not_allowed", "Target", strconv.Quote(target)))
		}
		return conn, err
	})
	if ctx.Err() == nil {
		c.Tell(locales.T("tunnel.disconnected", "Cause", err))
	}
}
