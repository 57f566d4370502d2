package curl

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/integrations/rest"
)

var (
	standIn = regexp.MustCompile(`(?i)^(?:\$(?:env:)?[a-z_]\w*|\$?[{(].*[})]|<.*>|\[.*\]|%\w+%|(?:your|my|insert)[_ -].*|(?:api|access)?[_-]?(?:key|token)|x{3,}|\*{3,}|\.{3}|…)$`)
	// These end as a credential's name does, and are none.
	harmless = regexp.MustCompile(`(?i)(?:page|next|sort|order|cursor|continuation|sync|idempotency|project|issue|partition)[_-]?(?:key|token)$`)
	// These are secret, and sign nobody in by themselves.
	companion = regexp.MustCompile(`(?i)cookie|[cx]srf|secret|pass`)

	// A browser adds these by itself.
	fromBrowser = []string{"Accept-Language", "Cache-Control", "Dnt", "If-Modified-Since", "If-None-Match", "Origin", "Pragma", "Priority", "Referer", "User-Agent"}
)

func isSecret(name, value string) bool {
	return catalog.LooksSecret(name, value) && !harmless.MatchString(name)
}

// given returns "" for what only stands in for a value.
func given(value string) string {
	if standIn.MatchString(value) {
		return ""
	}
	return value
}

func (r *Request) signInAs(pair string) {
	name, password, _ := strings.Cut(pair, ":")
	r.Auth, r.Username, r.Secret = rest.Auth{Type: rest.BasicAuth}, given(name), given(password)
}

// signInWith reports whether a secret became the account's, which only one can.
func (r *Request) signInWith(auth rest.Auth, secret string) bool {
	if r.Auth.Type != rest.NoAuth || companion.MatchString(auth.Header+auth.Query) {
		return false
	}
	auth.Type = rest.TokenAuth
	r.Auth, r.Secret = auth, given(secret)
	return true
}

// readHeaders returns the content type.
func (r *Request) readHeaders(headers [][2]string) (contentType string) {
	browser := false
	for _, h := range headers {
		name := http.CanonicalHeaderKey(h[0])
		browser = browser || strings.HasPrefix(name, "Sec-") || name == "User-Agent" && strings.HasPrefix(h[1], "Mozilla/")
		if name == "Authorization" {
			r.readAuthorization(h[1])
		}
	}
	for _, h := range headers {
		switch name, value := http.CanonicalHeaderKey(h[0]), h[1]; {
		case name == "Content-Type":
			contentType = value
		case name == "Authorization", !rest.IsFreeHeader(name), name == "Accept" && strings.Contains(value, "*/*"):
		case browser && (strings.HasPrefix(name, "Sec-") || slices.Contains(fromBrowser, name)):
		case isSecret(name, value) || strings.Contains(name, "Session"):
			if !r.signInWith(rest.Auth{Header: h[0], Prefix: new("")}, value) {
				r.addHeader(rest.Header{Name: name, Value: given(value), Secret: true})
			}
		case name == "Idempotency-Key" || given(value) == "": // these differ from call to call
			r.add(rest.Parameter{In: rest.InHeader}, name)
		default:
			r.addHeader(rest.Header{Name: name, Value: value})
		}
	}
	return contentType
}

func (r *Request) addHeader(h rest.Header) {
	headers := &r.Endpoint.Headers
	switch at := slices.IndexFunc(*headers, func(other rest.Header) bool { return other.Name == h.Name }); {
	case at < 0:
		*headers = append(*headers, h)
	case h.Name == "Cookie":
		(*headers)[at].Value += "; " + h.Value
	default:
		(*headers)[at].Value += ", " + h.Value
		(*headers)[at].Secret = (*headers)[at].Secret || h.Secret
	}
}

var scheme = regexp.MustCompile(`(?s)^([A-Za-z][\w-]{0,29})(?: +(.*))$`)

func (r *Request) readAuthorization(value string) {
	prefix, secret := "", value
	if match := scheme.FindStringSubmatch(value); match != nil {
		prefix, secret = match[1], match[2]
	} else if strings.EqualFold(value, "Bearer") {
		prefix, secret = value, ""
	}
	if pair, err := base64.StdEncoding.DecodeString(secret); strings.EqualFold(prefix, "Basic") && (given(secret) == "" || err == nil && strings.Contains(string(pair), ":")) {
		if r.signInAs(string(pair)); given(secret) == "" {
			r.Username, r.Secret = "", ""
		}
		return
	}
	r.Auth, r.Username, r.Secret = rest.Auth{Type: rest.TokenAuth, Header: "Authorization", Prefix: &prefix}, "", given(secret)
}
