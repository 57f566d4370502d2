package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"errand/integrations/kind"
)

// errNoToken marks a request that was not sent for want of a token.
var errNoToken = fmt.Errorf("%w", kind.ErrNotSent)

type tokenSource = func(context.Context) (string, error)

type tokenKey struct{}

// withToken makes the caller's source serve the requests under the returned
// context, so that it knows which token was refused, and from now on those that
// the session makes by itself.
func (s *session) withToken(ctx context.Context, source tokenSource) context.Context {
	if s.courier == nil || source == nil {
		return ctx
	}
	s.courier.token.Store(&source)
	return context.WithValue(ctx, tokenKey{}, source)
}

func (c *courier) addToken(request *http.Request) error {
	source, ok := request.Context().Value(tokenKey{}).(tokenSource)
	if !ok {
		source = *c.token.Load()
	}
	if source == nil || request.URL.Scheme != c.address.Scheme || !strings.EqualFold(request.URL.Host, c.address.Host) {
		return nil
	}
	token, err := source(request.Context())
	if err != nil {
		return fmt.Errorf("%w: %w", errNoToken, err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	return nil
}

// aboutCredentials reports whether another token could have avoided err.
func aboutCredentials(err error) bool {
	_, challenged := errors.AsType[*kind.ChallengeError](err)
	return challenged || errors.Is(err, errNoToken)
}
