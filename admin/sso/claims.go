package sso

import (
	"cmp"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/locales"
	"errand/models/people"
)

// IdentityPrefix, followed by the issuer, is the provider of a sign-in identity.
const IdentityPrefix = "oidc:"

const maxValue = 255

// plain reports whether a value is fit to be stored and shown.
func plain(value string) bool {
	return len(value) <= maxValue && utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl)
}

// claims are those of an ID token or of userinfo. One of an odd type counts as missing.
type claims map[string]any

func (c claims) text(name string) string {
	if value, _ := c[name].(string); plain(value) {
		return value
	}
	return ""
}

// is reads a boolean, which some providers quote.
func (c claims) is(name string) bool { return c[name] == true || c[name] == "true" || c[name] == "1" }

// list reads a claim of several values, which some providers send bare if there is one.
func (c claims) list(name string) (values []string) {
	items, several := c[name].([]any)
	if !several {
		items = []any{c[name]}
	}
	for _, item := range items {
		if value, _ := item.(string); value != "" && plain(value) {
			values = append(values, value)
		}
	}
	return values
}

// email is "" for anything but an address. The Kelvin sign is refused because its lower case is k.
func (c claims) email(name string) string {
	value := c.text(name)
	folds := strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII && unicode.ToLower(r) <= unicode.MaxASCII })
	if parsed, err := mail.ParseAddress(value); err != nil || parsed.Address != value || folds {
		return ""
	}
	return value
}

// identify says, by the vendor's habits, which id is stable, whether it is of this organization, and whether its email counts.
func (s Settings) identify(c claims) (people.Claim, error) {
	who := people.Claim{
		Provider: IdentityPrefix + s.Issuer, ExternalID: c.text("sub"), Title: s.Title(), Create: s.CreatePeople, Vouched: c.is("email_verified"),
		Profile: people.Profile{Email: c.email("email"), Name: c.text("name"), Language: c.text("locale")},
	}
	if _, err := time.LoadLocation(c.text("zoneinfo")); err == nil && c.text("zoneinfo") != "Local" {
		who.Timezone = c.text("zoneinfo")
	}
	ours := true
	switch s.Vendor {
	case Entra: // sub differs per app, and the issuer holds the tenant
		who.ExternalID, ours = c.text("oid"), strings.EqualFold(c.text("tid"), s.Tenant)
		who.Vouched = c.is("xms_edov") && who.Email != ""
		who.Email = cmp.Or(who.Email, c.email("preferred_username"))
		home := c.text("idp") // where a guest signs in
		who.Outsider = c["acct"] == 1.0 || c["acct"] == "1" || home != "" && !strings.Contains(home, "/"+s.Tenant+"/")
	case Google: // anybody can make a private account with a verified work email, but it has no hd
		ours = slices.Contains(strings.Split(s.Domain, ","), strings.ToLower(c.text("hd")))
	case Slack:
		who.ExternalID, ours = c.text("https://slack.com/user_id"), c.text("https://slack.com/team_id") == s.Team
		who.ChatApp, who.ChatID = string(Slack), who.ExternalID
	case Okta: // it says not to rely on email_verified
		who.Vouched = s.TrustEmails
	case Other:
		who.Vouched = who.Vouched || s.TrustEmails
	}
	switch {
	case !ours:
		return people.Claim{}, locales.E("sso.other_organization", "Provider", who.Title)
	case who.ExternalID == "":
		return people.Claim{}, locales.E("sso.no_id", "Provider", who.Title)
	}
	return who, nil
}
