package oauth

import (
	"net/url"
	"slices"
	"strings"

	"errand/locales"
)

// ConsentURL is where a Microsoft admin allows an app some scopes of a resource for the whole tenant.
func ConsentURL(p Provider, app App, self Self, resource string, scopes []string, state string) string {
	named := union(scopes, extraScopes)
	for at, scope := range named {
		if !strings.Contains(scope, "://") && !slices.Contains(extraScopes, scope) {
			named[at] = resource + "/" + scope
		}
	}
	tenant := strings.TrimSuffix(strings.TrimSuffix(p.AuthorizeURL, "/authorize"), "/oauth2/v2.0")
	return tenant + "/v2.0/adminconsent?" + url.Values{"client_id": {app.ID}, "scope": {strings.Join(named, " ")}, "redirect_uri": {self.RedirectURL}, "state": {state}}.Encode()
}

// CheckConsent reads the callback of ConsentURL. A refusal also says admin_consent=True, and the tenant in it proves nothing.
func CheckConsent(query url.Values) error {
	if r := (refusal{Code: query.Get("error"), Description: query.Get("error_description")}); r.Code != "" {
		return r.as(locales.E("consent.not_given"))
	}
	if !strings.EqualFold(query.Get("admin_consent"), "true") {
		return locales.E("consent.not_given")
	}
	return nil
}
