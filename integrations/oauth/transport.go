package oauth

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"errand/locales"
)

const (
	requestTimeout = 30 * time.Second
	maxBodyBytes   = 1 << 20
)

// web is the client for every request, also those that x/oauth2 makes.
func (c Client) web() *http.Client {
	return &http.Client{
		Transport:     sendOnce{cmp.Or(c.HTTP.Transport, http.DefaultTransport)},
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// forTokens hands x/oauth2 that client.
func (c Client) forTokens(ctx context.Context, p Provider) context.Context {
	client := c.web()
	if p.habits().wrapsToken {
		client.Transport = unwrapping{client.Transport}
	}
	return context.WithValue(ctx, oauth2.HTTPClient, client)
}

// unwrapping takes a person's token out of Slack's answer, where it may stand beside a bot's.
type unwrapping struct{ next http.RoundTripper }

func (t unwrapping) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err != nil {
		return nil, err
	}
	if user := gjson.GetBytes(body, "authed_user"); user.Get("access_token").Exists() {
		body = []byte(user.Raw)
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

type sendOnce struct{ next http.RoundTripper }

func (t sendOnce) RoundTrip(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	// With GetBody, net/http resends a POST after some HTTP/2 resets, and an
	// issuer that sees a refresh token twice ends the grant.
	request.GetBody = nil
	request.Header.Set("Accept", cmp.Or(request.Header.Get("Accept"), "application/json"))
	request.Header.Set("User-Agent", "errand")
	response, err := t.next.RoundTrip(request)
	if err == nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		// x/oauth2 reads plain text as a form, but servers that name no type send JSON that way.
		body := bufio.NewReader(response.Body)
		if start, _ := body.Peek(8); bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
			response.Header.Set("Content-Type", "application/json")
		}
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
	}
	return response, err
}

// open leaves the body for the caller to close.
func (c Client) open(ctx context.Context, method, address string, header http.Header, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, locales.E("oauth.bad_url")
	}
	if header != nil {
		request.Header = header
	}
	response, err := c.web().Do(request)
	if err != nil {
		return nil, unreachable(address, err)
	}
	return response, nil
}

type answer struct {
	status int
	body   []byte
}

func (c Client) send(ctx context.Context, method, address string, header http.Header, body string) (answer, error) {
	response, err := c.open(ctx, method, address, header, body)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err != nil {
		return answer{}, unreachable(address, err)
	}
	return answer{response.StatusCode, read}, nil
}

func (a answer) succeeded() bool { return a.status/100 == 2 }

func (a answer) into(document any) bool { return a.succeeded() && decodeLeniently(a.body, document) }

// decodeLeniently keeps what it can: one member of an odd type does not spoil a document.
func decodeLeniently(text []byte, document any) bool {
	_ = json.Unmarshal(text, document) // callers check the members they need
	return json.Valid(text)
}

func (a answer) refusal() refusal {
	r := refusal{status: a.status}
	_ = json.Unmarshal(a.body, &r) // the status counts without it
	return r
}

func unreachable(address string, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the rest quotes the URL, whose query may hold a key
	}
	if _, readable := errors.AsType[*locales.Error](err); readable {
		return err
	}
	return locales.E("oauth.unreachable", "Host", hostOf(address), "Cause", err)
}
