package oauthfake

import (
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// What a person does on the sign-in page arrives as one of these parameters.
const (
	personParam  = "fake_person"
	refusalParam = "fake_refuse"
	untickParam  = "fake_untick"
)

var signInPage = template.Must(template.New("").Parse(`<!doctype html><title>Sign in</title><form>
{{range $name, $values := .}}<input type="hidden" name="{{$name}}" value="{{index $values 0}}">{{end}}
<input name="` + personParam + `"> <button id="approve">Approve</button>
<button id="refuse" name="` + refusalParam + `" value="1">Refuse</button></form>`))

type code struct {
	grant                  *grant
	challenge, redirectURL string
	offline, used          bool
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	params := r.URL.Query()
	person, refuses := params.Get(personParam), params.Has(refusalParam)
	params.Del(personParam)
	params.Del(refusalParam)
	unticked := params[untickParam]
	params.Del(untickParam)
	app, known := i.app(params.Get("client_id"))

	i.mu.Lock()
	defer i.mu.Unlock()
	i.authorizations = append(i.authorizations, params)
	switch objection := cmp.Or(repeated(params), i.checkAuthorization(params)); {
	case !known:
		http.Error(w, "invalid_client: unknown client", http.StatusBadRequest)
	case !slices.Contains(app.RedirectURLs, params.Get("redirect_uri")):
		http.Error(w, "invalid_request: redirect_uri is not registered", http.StatusBadRequest)
	case objection != nil:
		i.callBack(w, r, objection.query())
	case refuses:
		i.callBack(w, r, url.Values{"error": {"access_denied"}})
	case person == "":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = signInPage.Execute(w, params) // the client may be gone
	case i.lacksConsent(params):
		i.callBack(w, r, (&refusal{"access_denied", "AADSTS90094: Admin consent is required for the permissions requested."}).query())
	default:
		i.callBack(w, r, url.Values{"code": {i.issueCode(person, params, unticked)}})
	}
}

func (r *refusal) query() url.Values {
	return url.Values{"error": {r.Code}, "error_description": {r.Description}}
}

func (i *Issuer) checkAuthorization(params url.Values) *refusal {
	asked := strings.Fields(params.Get("prompt"))
	switch {
	case params.Get("response_type") != "code":
		return &refusal{"unsupported_response_type", "only code is supported"}
	case params.Get("code_challenge_method") != "S256" || len(params.Get("code_challenge")) != 43:
		return &refusal{"invalid_request", "PKCE with S256 is required"}
	case params.Get("state") == "":
		return &refusal{"invalid_request", "state is required"}
	case slices.ContainsFunc(asked, func(p string) bool { return !slices.Contains(prompts, p) }), i.options.Like == Entra && len(asked) > 1:
		return &refusal{"invalid_request", "unsupported prompt"}
	case i.options.Like == Google && slices.Contains(strings.Fields(params.Get("scope")), "offline_access"):
		return &refusal{"invalid_scope", "Some requested scopes were invalid."}
	}
	return i.checkResource(params, i.resources...)
}

func (i *Issuer) bindsTokens() bool { return !i.options.RefuseResource && i.options.Like != Google }

func (i *Issuer) checkResource(params url.Values, allowed ...string) *refusal {
	switch {
	case i.options.RefuseResource && params.Has("resource"):
		return &refusal{"invalid_target", "AADSTS9010010: The resource parameter doesn't match the requested scopes."}
	case i.bindsTokens() && len(allowed) > 0 && !slices.Contains(allowed, params.Get("resource")):
		return &refusal{"invalid_target", "resource is missing or not allowed"}
	}
	return nil
}

func (i *Issuer) issueCode(person string, params url.Values, unticked []string) string {
	g := &grant{person: person, app: params.Get("client_id"), resource: params.Get("resource"), scopes: strings.Fields(params.Get("scope"))}
	g.scopes = slices.DeleteFunc(g.scopes, func(scope string) bool { return slices.Contains(unticked, scope) })
	offline := true
	switch i.options.Like {
	case Entra:
		offline = slices.Contains(g.scopes, "offline_access")
	case Google:
		consented := slices.ContainsFunc(i.grants, func(old *grant) bool { return old.person == person && old.app == g.app && !old.ended })
		offline = params.Get("access_type") == "offline" && (!consented || strings.Contains(params.Get("prompt"), "consent"))
	}
	value := i.mint("code")
	i.codes[value] = &code{grant: g, challenge: params.Get("code_challenge"), redirectURL: params.Get("redirect_uri"), offline: offline}
	return value
}

func (i *Issuer) callBack(w http.ResponseWriter, r *http.Request, answer url.Values) {
	answer.Set("state", r.FormValue("state"))
	if i.options.Like != Entra {
		answer.Set("iss", i.URL)
	}
	address, joint := r.FormValue("redirect_uri"), "?"
	if strings.Contains(address, "?") {
		joint = "&"
	}
	http.Redirect(w, r, address+joint+answer.Encode(), http.StatusFound)
}
