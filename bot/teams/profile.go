package teams

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"errand/bot/surface"
)

// isGuestName knows a guest by the name that Entra gives them.
func isGuestName(principal string) bool { return strings.Contains(strings.ToUpper(principal), "#EXT#") }

func (a *App) profileOf(got *activity) func(context.Context) (surface.Profile, error) {
	return func(ctx context.Context) (surface.Profile, error) {
		var member struct{ Name, Email, UserPrincipalName, TenantID, UserRole string }
		err := a.connector.get(ctx, chat{got.ServiceURL, got.address().Channel}.url("members", url.PathEscape(got.From.ID)), &member)
		if err != nil && refused(err).status != http.StatusNotFound {
			return surface.Profile{}, fmt.Errorf("look up a member in Teams: %w", err)
		}
		found := surface.Profile{Name: cmp.Or(member.Name, got.From.Name), Language: got.Locale}
		if _, err := time.LoadLocation(got.LocalTimezone); err == nil {
			found.Timezone = got.LocalTimezone
		}
		role := strings.ToLower(member.UserRole)
		if got.From.AADObjectID == "" || role == "anonymous" || !strings.EqualFold(member.TenantID, a.TenantID) {
			// Another organization can give its users any email, so it proves nothing.
			found.Outsider = true
			return found, nil
		}
		found.Email = cmp.Or(member.Email, member.UserPrincipalName)
		found.Guest = role == "guest" || isGuestName(member.UserPrincipalName)
		return found, nil
	}
}
