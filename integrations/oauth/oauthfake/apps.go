package oauthfake

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// App is a client of the issuer.
type App struct {
	ID, Secret   string
	RedirectURLs []string
	// AuthMethod, if set, is the only way in which the app may send its secret.
	AuthMethod string
	// SecretExpired is for an issuer like Entra.
	SecretExpired bool
}

// Registration is how a client described itself.
type Registration struct {
	ID           string   `json:"client_id,omitempty"`
	Secret       string   `json:"client_secret,omitempty"`
	Name         string   `json:"client_name"`
	RedirectURLs []string `json:"redirect_uris"`
	GrantTypes   []string `json:"grant_types"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
	Type         string   `json:"application_type,omitempty"`
	Scope        string   `json:"scope,omitempty"`
}

func (r Registration) app() App {
	return App{ID: r.ID, Secret: r.Secret, RedirectURLs: r.RedirectURLs, AuthMethod: r.AuthMethod}
}

func (i *Issuer) register(w http.ResponseWriter, r *http.Request) {
	asked := Registration{AuthMethod: authBasic}
	switch {
	case r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&asked) != nil:
		(&refusal{"invalid_client_metadata", "not JSON"}).send(w)
	case i.options.OnlyApproved:
		(&refusal{"invalid_redirect_uri", "this client is not approved"}).send(w)
	case len(asked.RedirectURLs) == 0 || slices.ContainsFunc(asked.RedirectURLs, unsafeRedirect):
		(&refusal{"invalid_redirect_uri", "must be HTTPS or loopback"}).send(w)
	case !slices.Contains(i.authMethods(), asked.AuthMethod):
		(&refusal{"invalid_client_metadata", "unsupported token_endpoint_auth_method"}).send(w)
	case !slices.Contains(asked.GrantTypes, "authorization_code") || !slices.Contains(asked.GrantTypes, "refresh_token"):
		(&refusal{"invalid_client_metadata", "grant_types lacks authorization_code or refresh_token"}).send(w)
	default:
		asked.ID = "app-" + rand.Text()
		if asked.AuthMethod != authNone {
			asked.Secret = i.mint("secret")
		}
		i.registered, i.registrations = append(i.registered, asked.app()), append(i.registrations, asked)
		sendJSON(w, http.StatusCreated, asked)
	}
}

func unsafeRedirect(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.Fragment != "" || u.Scheme != "https" && !onLoopback(u)
}

func onLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

// FromLoopback fetches a client ID metadata document from this machine only.
func FromLoopback(clientID string) ([]byte, error) {
	if u, err := url.Parse(clientID); err != nil || !onLoopback(u) {
		return nil, fmt.Errorf("%s is not on loopback", clientID)
	}
	response, err := stayingClient.Get(clientID)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return nil, fmt.Errorf("%s is no JSON document: %s", clientID, response.Status)
	}
	return io.ReadAll(response.Body)
}

// app may fetch a document, so the lock must be free.
func (i *Issuer) app(id string) (App, bool) {
	apps := read(i, func() []App { return slices.Concat(i.options.Apps, i.registered) })
	if at := slices.IndexFunc(apps, func(a App) bool { return a.ID == id }); at >= 0 {
		return apps[at], true
	}
	if i.options.Documents == nil || !strings.HasPrefix(id, "http") {
		return App{}, false
	}
	var described Registration
	document, err := i.options.Documents(id)
	valid := err == nil && json.Unmarshal(document, &described) == nil &&
		described.ID == id && described.Name != "" && described.AuthMethod == authNone && described.Secret == ""
	return described.app(), valid
}

// authenticate reads the form, and finds the app that sent it.
func (i *Issuer) authenticate(r *http.Request) (App, *refusal) {
	if r.ParseForm() != nil || len(r.PostForm) == 0 || r.URL.RawQuery != "" {
		return App{}, &refusal{"invalid_request", "parameters belong in a form"}
	}
	id, secret, method := r.PostForm.Get("client_id"), r.PostForm.Get("client_secret"), authNone
	if secret != "" {
		method = authPost
	}
	if user, password, basic := r.BasicAuth(); basic {
		if secret != "" {
			return App{}, &refusal{"invalid_request", "more than one way of client authentication"}
		}
		id, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
		method = authBasic
	}
	app, known := i.app(id)
	if objection := objectionToSecret(app, secret); known && objection != nil && i.options.Like == Entra {
		return App{}, objection
	}
	if !known || secret != app.Secret || method != cmp.Or(app.AuthMethod, method) {
		return App{}, &refusal{"invalid_client", "client authentication failed"}
	}
	return app, repeated(r.PostForm)
}
