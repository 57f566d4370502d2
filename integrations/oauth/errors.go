package oauth

import "errand/locales"

// The outcomes that callers act on. Any other error is no verdict on a grant or
// an app: keep both, and try again later. No error holds a token, code or secret.
var (
	// ErrGrantEnded is a definite refusal of a code or a refresh token.
	ErrGrantEnded = locales.E("oauth.grant_ended")
	// ErrClientUnknown means that the issuer does not accept the app.
	ErrClientUnknown = locales.E("oauth.client_unknown")
	ErrAdminConsent  = locales.E("oauth.admin_consent")
	// ErrDenied means that the person refused.
	ErrDenied = locales.E("oauth.denied")
	// ErrNeedsApp means that only an app that an editor enters will do.
	ErrNeedsApp = locales.E("oauth.needs_app")
	// ErrNoOAuth means that only a key will do.
	ErrNoOAuth      = locales.E("oauth.no_oauth")
	ErrNoRevocation = locales.E("oauth.no_revocation")
)
