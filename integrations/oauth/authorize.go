package oauth

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"errand/locales"
)

// No setting may replace these, or override them through a request object.
var protocolParams = []string{
	"client_id", "redirect_uri", "response_type", "response_mode", "state", "scope", "resource",
	"code_challenge", "code_challenge_method", "request", "request_uri",
}

// AuthorizeURL is where a person's browser goes to sign in.
func AuthorizeURL(p Provider, app App, self Self, quirks Quirks, request Request) string {
	config := app.config(p, self)
	config.Scopes = scopesFor(p, app, quirks, request)
	params := extraParams(p, quirks, request, config.Scopes)
	if p.habits().commas && config.Scopes != nil {
		config.Scopes = []string{strings.Join(config.Scopes, ",")}
	}
	params["resource"] = p.resource(quirks)
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(request.Verifier)}
	for name, value := range params {
		if value != "" {
			options = append(options, oauth2.SetAuthURLParam(name, value))
		}
	}
	return config.AuthCodeURL(request.State, options...)
}

func extraParams(p Provider, quirks Quirks, request Request, scopes []string) map[string]string {
	h, params := p.habits(), map[string]string{}
	if slices.Contains(scopes, offlineAccess) && !h.onePrompt && p.takesPrompt("consent") {
		params["prompt"] = "consent" // without it, OpenID Connect ignores offline_access
	}
	maps.Copy(params, h.params)
	maps.Copy(params, quirks.AuthorizeParams)
	maps.DeleteFunc(params, func(name, _ string) bool { return slices.Contains(protocolParams, name) })
	if !request.ChooseAccount {
		return params
	}
	for name, value := range p.chooser() {
		if name == "prompt" && !h.onePrompt && params[name] != "none" {
			value = strings.Join(union([]string{value, params[name]}), " ")
		}
		params[name] = value
	}
	delete(params, "login_hint")
	return params
}

func (p Provider) takesPrompt(value string) bool {
	return len(p.Prompts) == 0 || slices.Contains(p.Prompts, value)
}

// chooser falls back on a fresh login, as issuers refuse a prompt that they lack.
func (p Provider) chooser() map[string]string {
	switch known := p.habits().choose; {
	case known != nil:
		return known
	case slices.Contains(p.Prompts, "select_account"):
		return selectAccount
	case p.takesPrompt("login"):
		return map[string]string{"prompt": "login"}
	}
	return nil
}

// CheckCallback returns the code of a callback whose state the caller has
// checked. Nothing of another issuer's answer is believed, not even its error.
func CheckCallback(p Provider, query url.Values) (code string, err error) {
	switch iss := query["iss"]; {
	case len(iss) > 1, len(iss) == 1 && !p.isIssuer(iss[0]), len(iss) == 0 && p.NamesItself:
		return "", locales.E("oauth.wrong_callback", "Issuer", p.Issuer)
	case query.Get("error") != "":
		r := refusal{Code: query.Get("error"), Description: query.Get("error_description")}
		return "", r.inCallback(query["code"]...)
	case len(query["code"]) != 1 || query.Get("code") == "":
		return "", locales.E("oauth.no_code")
	}
	return query.Get("code"), nil
}

func (r refusal) inCallback(secrets ...string) error {
	switch {
	case r.temporary():
		return r.as(locales.E("oauth.unavailable"), secrets...)
	case r.wantsAdmin(), lacksConsent.MatchString(r.Description):
		return r.as(ErrAdminConsent, secrets...)
	case blocked.MatchString(r.Description):
		return r.as(locales.E("oauth.blocked"), secrets...)
	case r.is("access_denied"), declined.MatchString(r.Description):
		if r.Description == "" {
			return ErrDenied
		}
		return r.as(ErrDenied, secrets...)
	case r.disownsApp():
		return r.as(ErrClientUnknown, secrets...)
	}
	return r.as(r.advice(), secrets...)
}

// isIssuer compares byte for byte, but for the tenant of a multi-tenant Entra app.
// A written provider's name is not known, so that any beside its own endpoints will do.
func (p Provider) isIssuer(iss string) bool {
	if p.Written {
		return sameOrigin(webURL(iss), webURL(p.AuthorizeURL)) || sameOrigin(webURL(iss), webURL(p.TokenURL))
	}
	before, after, templated := strings.Cut(p.Issuer, "{tenantid}")
	if !templated || p.vendor() != Entra {
		return iss == p.Issuer
	}
	rest, begins := strings.CutPrefix(iss, before)
	tenant, ends := strings.CutSuffix(rest, after)
	return begins && ends && tenant != "" && !strings.Contains(tenant, "/")
}
