package sso

import (
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// Vendor names a provider's habits.
type Vendor string

// The vendors.
const (
	Entra  Vendor = "entra"
	Google Vendor = "google"
	Okta   Vendor = "okta"
	Slack  Vendor = "slack"
	Other  Vendor = "other"
)

// Vendors lists them as a form offers them.
var Vendors = []Vendor{Entra, Google, Okta, Slack, Other}

var vendors = map[Vendor]struct {
	title, home string
	// fields starts with the one that says which provider is meant.
	fields []string
}{
	Entra:  {"Microsoft", "https://login.microsoftonline.com", []string{"tenant", "cloud", "groups_claim"}},
	Google: {"Google", "https://accounts.google.com", []string{"domain", "cloud"}},
	Okta:   {"Okta", "", []string{"issuer", "groups_claim", "trust_emails"}},
	Slack:  {"Slack", "https://slack.com", []string{"team", "cloud"}},
	Other:  {"", "", []string{"issuer", "groups_claim", "trust_emails"}},
}

// Fields names the settings that a vendor takes, as Check's refusals do. It is nil for an unknown one.
func (v Vendor) Fields() []string {
	vendor, known := vendors[v]
	if !known {
		return nil
	}
	return slices.Concat(vendor.fields, []string{"client_id", "secret", "create_people"})
}

// Title returns what people call the provider.
func (s Settings) Title() string {
	if title := vendors[s.Vendor].title; title != "" {
		return title
	}
	_, host, _ := strings.Cut(origin(s.Issuer), "://")
	return host
}

func ownerOf(issuer string) Vendor {
	for name, vendor := range vendors {
		if vendor.home != "" && vendor.home == origin(issuer) {
			return name
		}
	}
	return ""
}

func (p *Provider) scopes() []string {
	scopes := []string{"openid", "profile", "email"}
	switch {
	case p.GroupsClaim == "":
	case p.Vendor == Entra:
		return append(scopes, "User.Read") // for groups that do not fit in the token
	// Okta's own server wants the scope. Its custom ones refuse it, unless an admin has defined it.
	case p.Vendor == Okta && !strings.Contains(p.Issuer, "/oauth2/"), slices.Contains(p.endpoints.Scopes, "groups"):
		return append(scopes, "groups")
	}
	return scopes
}

// hints help people to pick the right account. They prove nothing.
func (p *Provider) hints() []oauth2.AuthCodeOption {
	choose := oauth2.SetAuthURLParam("prompt", "select_account")
	switch {
	case p.Vendor == Entra:
		return []oauth2.AuthCodeOption{choose}
	case p.Vendor == Google && strings.Contains(p.Domain, ","):
		return []oauth2.AuthCodeOption{choose, oauth2.SetAuthURLParam("hd", "*")}
	case p.Vendor == Google:
		return []oauth2.AuthCodeOption{choose, oauth2.SetAuthURLParam("hd", p.Domain)}
	case p.Vendor == Slack:
		return []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("team", p.Team)}
	}
	return nil
}

// authStyle is never left to the library, which finds it by posting a code twice.
func (p *Provider) authStyle() oauth2.AuthStyle {
	takes := func(method string) bool { return slices.Contains(p.endpoints.AuthMethods, method) }
	if vendors[p.Vendor].home != "" || takes("client_secret_post") && !takes("client_secret_basic") {
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleInHeader
}

func (p *Provider) isIssuer(iss string) bool {
	_, bare, _ := strings.Cut(p.Issuer, "://")
	return iss == p.Issuer || p.Vendor == Google && iss == bare
}
