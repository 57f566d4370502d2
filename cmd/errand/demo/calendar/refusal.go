package calendar

import (
	"errors"
	"net/http"
)

// refusal is one of OAuth's error codes.
type refusal string

const (
	accessDenied            refusal = "access_denied"
	insufficientScope       refusal = "insufficient_scope"
	invalidClient           refusal = "invalid_client"
	invalidClientMetadata   refusal = "invalid_client_metadata"
	invalidGrant            refusal = "invalid_grant"
	invalidRedirectURI      refusal = "invalid_redirect_uri"
	invalidRequest          refusal = "invalid_request"
	invalidTarget           refusal = "invalid_target"
	invalidToken            refusal = "invalid_token"
	serverError             refusal = "server_error"
	unsupportedGrantType    refusal = "unsupported_grant_type"
	unsupportedResponseType refusal = "unsupported_response_type"
)

func (r refusal) Error() string { return string(r) }

func (r refusal) status() int {
	switch r {
	case invalidClient, invalidToken:
		return http.StatusUnauthorized
	case insufficientScope:
		return http.StatusForbidden
	case serverError:
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

func refusalOf(err error) refusal {
	if code, ok := errors.AsType[refusal](err); ok {
		return code
	}
	return serverError
}

func refuse(w http.ResponseWriter, err error) {
	code := refusalOf(err)
	writeJSON(w, code.status(), map[string]refusal{"error": code})
}
