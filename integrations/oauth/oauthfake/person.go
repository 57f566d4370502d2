package oauthfake

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var stayingClient = &http.Client{
	Timeout:       time.Minute,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Approve signs a person in, and returns the callback to which their browser
// is sent. That holds an error if the issuer objects to the request.
func (i *Issuer) Approve(authorizeURL, person string) *url.URL {
	i.t.Helper()
	return i.must(i.TryApprove(authorizeURL, person))
}

// ApproveWithout is Approve for a person who unticks some scopes, as at Google.
func (i *Issuer) ApproveWithout(authorizeURL, person string, scopes ...string) *url.URL {
	i.t.Helper()
	return i.Approve(authorizeURL+"&"+url.Values{untickParam: scopes}.Encode(), person)
}

// TryApprove is Approve, with an error for a page that never calls back.
func (i *Issuer) TryApprove(authorizeURL, person string) (*url.URL, error) {
	return i.visit(authorizeURL + "&" + personParam + "=" + url.QueryEscape(person))
}

// Refuse withholds consent, and returns the callback.
func (i *Issuer) Refuse(authorizeURL string) *url.URL {
	i.t.Helper()
	return i.must(i.visit(authorizeURL + "&" + refusalParam + "=1"))
}

func (i *Issuer) must(callback *url.URL, err error) *url.URL {
	i.t.Helper()
	if err != nil {
		i.t.Fatalf("oauthfake: %v", err)
	}
	return callback
}

func (i *Issuer) visit(address string) (*url.URL, error) {
	if !strings.HasPrefix(address, i.URL+"/") {
		return nil, fmt.Errorf("%s is not this issuer's authorize URL", address)
	}
	response, err := stayingClient.Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound {
		page, _ := io.ReadAll(response.Body) // the status counts without it
		return nil, fmt.Errorf("the sign-in page says %s: %s", response.Status, page)
	}
	return response.Location()
}
