package oauth

import (
	"cmp"
	"slices"
)

// Vendor names a provider whose quirks are known.
type Vendor string

// The known providers.
const (
	Entra     Vendor = "entra"
	Google    Vendor = "google"
	GitHub    Vendor = "github"
	Dropbox   Vendor = "dropbox"
	Atlassian Vendor = "atlassian"
	Slack     Vendor = "slack"
)

// habits are how a vendor strays from the standards.
type habits struct {
	hosts      []string // of the authorize endpoint
	noResource bool
	hidesPKCE  bool
	// scopes are for identity and refresh, and open to every app.
	scopes []string
	params map[string]string
	// choose are the parameters that bring up the account chooser.
	choose map[string]string
	// onePrompt is set if prompt takes no list. Consent is then never forced:
	// at Entra, that locks out everyone for whom an admin has consented.
	onePrompt    bool
	secretInForm bool
	revokeByHand string
	// revokesAll is set if revoking one token ends all of that person's.
	revokesAll bool
	// commas separate its scopes, and a person's token may come inside authed_user.
	commas, wrapsToken bool
}

var selectAccount = map[string]string{"prompt": "select_account"}

var vendors = map[Vendor]habits{
	Entra: {
		hosts:      []string{"login.microsoftonline.com", "login.microsoftonline.us"},
		noResource: true, hidesPKCE: true, onePrompt: true, secretInForm: true,
		scopes: extraScopes, choose: selectAccount,
		revokeByHand: "https://myapps.microsoft.com",
	},
	Google: {
		hosts:  []string{"accounts.google.com"},
		scopes: identityScopes, choose: selectAccount, secretInForm: true,
		// Without both, only a person's very first sign-in gives a refresh token.
		params:       map[string]string{"access_type": "offline", "prompt": "consent"},
		revokeByHand: "https://myaccount.google.com/connections", revokesAll: true,
	},
	GitHub: {
		hosts:  []string{"github.com"},
		choose: selectAccount, onePrompt: true, secretInForm: true,
		revokeByHand: "https://github.com/settings/applications",
	},
	Dropbox: {
		hosts:        []string{"www.dropbox.com", "dropbox.com"},
		params:       map[string]string{"token_access_type": "offline"},
		choose:       map[string]string{"force_reauthentication": "true"},
		revokeByHand: "https://www.dropbox.com/account/connected_apps",
	},
	Slack: {
		hosts: []string{"slack.com"}, commas: true, wrapsToken: true, secretInForm: true,
		revokeByHand: "https://slack.com/apps/manage",
	},
	Atlassian: {
		hosts:        []string{"auth.atlassian.com", "mcp.atlassian.com"},
		revokeByHand: "https://id.atlassian.com/manage-profile/apps",
	},
}

func vendorAt(authorizeURL string) Vendor {
	host := hostOf(authorizeURL)
	for vendor, h := range vendors {
		if slices.Contains(h.hosts, host) {
			return vendor
		}
	}
	return ""
}

// vendor also goes by the address, for a provider that was written down and not discovered.
func (p Provider) vendor() Vendor { return cmp.Or(p.Vendor, vendorAt(p.AuthorizeURL)) }

func (p Provider) habits() habits { return vendors[p.vendor()] }

// resource is empty if the parameter must be left out.
func (p Provider) resource(quirks Quirks) string {
	if quirks.NoResource || p.habits().noResource {
		return ""
	}
	return p.Resource
}

// RevokeByHand is the address at which a person can withdraw their consent.
func RevokeByHand(p Provider) string { return cmp.Or(p.habits().revokeByHand, p.Issuer) }

// EndsTogether reports whether revoking a person's token at one provider also ends theirs at the other.
func EndsTogether(a, b Provider) bool { return a.habits().revokesAll && a.vendor() == b.vendor() }
