package oauth

import (
	"context"
	"net/http"
	"net/url"
)

// Revoke ends a grant at the issuer (RFC 7009). One that has ended already is no error.
func (c Client) Revoke(ctx context.Context, p Provider, app App, token Token) error {
	if p.RevokeURL == "" {
		return ErrNoRevocation
	}
	if err := app.belongsTo(p); err != nil {
		return err
	}
	if token.Refresh == "" {
		return c.revoke(ctx, p, app, token.Access, "access_token")
	}
	if err := c.revoke(ctx, p, app, token.Refresh, "refresh_token"); err != nil {
		return err
	}
	// Not every issuer ends it with the refresh token, or can; it expires soon in any case.
	_ = c.revoke(ctx, p, app, token.Access, "access_token")
	return nil
}

func (c Client) revoke(ctx context.Context, p Provider, app App, token, hint string) error {
	if token == "" {
		return nil
	}
	form := url.Values{"token": {token}, "token_type_hint": {hint}}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if app.method(p) == authBasic {
		header.Set("Authorization", "Basic "+app.basicCredentials())
	} else if form.Set("client_id", app.ID); app.Secret != "" {
		form.Set("client_secret", app.Secret)
	}
	a, err := c.send(ctx, http.MethodPost, p.RevokeURL, header, form.Encode())
	if err != nil {
		return err
	}
	switch r := a.refusal(); {
	case a.succeeded() && r.Code == "", !r.temporary() && (r.is("invalid_token") || r.endsGrant()):
		return nil
	case r.is("unsupported_token_type"):
		return ErrNoRevocation
	default:
		return r.verdict(app.secrets(token)...)
	}
}
