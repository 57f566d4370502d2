package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"errand/integrations/connector"
	"errand/models"
)

func connectorTokenCommand() *cobra.Command {
	return &cobra.Command{Use: "token NAME", Short: lang.T("cli.connector_token"), Args: positional(1, 1), RunE: wired(func(ctx context.Context, e *errand, args []string) error {
		var token string
		err := e.store.Configure(ctx, e.operator(), func(tx *models.Tx) (err error) {
			if _, err = connector.Ensure(tx, args[0]); err == nil {
				token, err = connector.NewToken(tx, args[0])
			}
			return err
		})
		if err == nil {
			fmt.Println(token)
		}
		return err
	})}
}

func connectorRevokeCommand() *cobra.Command {
	return &cobra.Command{Use: "revoke NAME", Short: lang.T("cli.connector_revoke"), Args: positional(1, 1), RunE: wired(func(ctx context.Context, e *errand, args []string) error {
		return e.store.Configure(ctx, e.operator(), func(tx *models.Tx) error { return connector.Revoke(tx, args[0]) })
	})}
}

// peerURL returns where Errand's other processes reach the one that listens at an address.
func (s settings) peerURL(listening string) string {
	if s.PeerURL != "" {
		return strings.TrimRight(s.PeerURL, "/")
	}
	u, err := url.Parse(listening)
	if err != nil || !net.ParseIP(u.Hostname()).IsUnspecified() {
		return listening
	}
	host := "localhost"
	if own, _ := net.InterfaceAddrs(); s.DatabaseURL != "" { // without any, the public address serves
		for _, address := range own {
			if prefix, _ := netip.ParsePrefix(address.String()); prefix.Addr().IsGlobalUnicast() {
				host = prefix.Addr().String()
				break
			}
		}
	}
	return u.Scheme + "://" + net.JoinHostPort(host, u.Port())
}
