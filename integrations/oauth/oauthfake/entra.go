package oauthfake

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Admin is the one person who can consent for the whole tenant.
const Admin = "itadmin"

var freeScopes = []string{"openid", "email", "profile", "offline_access"}

func (i *Issuer) routeTenant() {
	tenant := "/" + i.options.Tenant
	i.route("GET "+tenant+"/oauth2/v2.0/authorize", true, i.authorize)
	i.route("POST "+tenant+"/oauth2/v2.0/token", true, i.withFaults(i.token))
	i.route("GET "+tenant+"/v2.0/adminconsent", true, i.adminConsent)
}

func (i *Issuer) adminConsent(w http.ResponseWriter, r *http.Request) {
	params := r.URL.Query()
	app, known := i.app(params.Get("client_id"))
	if !known || !slices.Contains(app.RedirectURLs, params.Get("redirect_uri")) {
		http.Error(w, "AADSTS50011: The redirect URI does not match those of the application.", http.StatusBadRequest)
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	var scopes []string
	var answer url.Values
	for scope := range strings.FieldsSeq(params.Get("scope")) {
		resource, name := scope[:max(0, strings.LastIndex(scope, "/"))], scope[strings.LastIndex(scope, "/")+1:]
		if scopes = append(scopes, name); resource == "" && !slices.Contains(freeScopes, name) {
			answer = (&refusal{"invalid_scope", "AADSTS70011: The scope " + scope + " is not valid."}).query()
		}
	}
	switch person := params.Get(personParam); {
	case answer != nil:
	case params.Has(refusalParam):
		answer = (&refusal{"access_denied", "AADSTS65004: User declined to consent to access the app."}).query()
	case person == "":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = signInPage.Execute(w, params) // the client may be gone
		return
	case person != Admin:
		answer = (&refusal{"access_denied", "AADSTS90094: Admin consent is required for the permissions requested."}).query()
	default:
		i.consented, answer = append(i.consented, scopes...), url.Values{"scope": {params.Get("scope")}}
	}
	answer.Set("admin_consent", "True") // also with an error
	answer.Set("tenant", i.options.Tenant)
	i.callBack(w, r, answer)
}

// lacksConsent goes by a new tenant's policy, which lets people consent to little more than signing in.
func (i *Issuer) lacksConsent(params url.Values) bool {
	return i.needsAdminConsent || i.options.Tenant != "" && slices.ContainsFunc(strings.Fields(params.Get("scope")), func(scope string) bool {
		return !slices.Contains(freeScopes, scope) && !slices.Contains(i.consented, scope)
	})
}

// objectionToSecret has Entra's own words for an app that it knows.
func objectionToSecret(app App, secret string) *refusal {
	switch {
	case secret != app.Secret:
		return &refusal{"invalid_client", "AADSTS7000215: Invalid client secret provided."}
	case app.SecretExpired:
		return &refusal{"invalid_client", "AADSTS7000222: The provided client secret keys for app '" + app.ID + "' are expired."}
	}
	return nil
}
