package reminders

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/settings"
)

// IsLocal reports whether only this machine can open an address.
func IsLocal(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+parsed.Hostname(), ".localhost")
}

// AddressWarning says so if people must sign in through an address that only
// this machine can open. It is zero otherwise.
func (c Courier) AddressWarning(ctx context.Context, workspace models.ID) (locales.Text, error) {
	if len(c.Outbox.Places()) == 0 || !IsLocal(c.PublicURL()) {
		return locales.Text{}, nil
	}
	integrations, err := models.List[models.Integration](c.Store.Read(ctx, workspace).Where("enabled").Select("connection"))
	if !slices.ContainsFunc(integrations, func(i *models.Integration) bool { return i.Connection.Auth.Type == models.OAuth }) {
		return locales.Text{}, err
	}
	return locales.T("reminder.local_address", "URL", c.PublicURL()), nil
}

// warnOfAddress tells the admins once for each address.
func (c Courier) warnOfAddress(ctx context.Context, workspace models.ID) error {
	const told = "told/local-address"
	warning, err := c.AddressWarning(ctx, workspace)
	if warning.IsZero() {
		return err
	}
	return c.Store.Write(ctx, models.Actor{Workspace: workspace}, func(tx *models.Tx) error {
		if err := tx.LockSetUp(); err != nil {
			return err
		}
		if last, err := settings.Value(c.Store, tx.Scope, told); err != nil || string(last) == c.PublicURL() {
			return err
		}
		return errors.Join(prompts.TellAdmins(tx, warning), settings.SetValue(tx, told, []byte(c.PublicURL())))
	})
}
