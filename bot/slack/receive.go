package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

var errMalformed = errors.New("malformed payload")

// Receive answers one request of the Events API: an event or an interaction.
// A response that is not empty is JSON. It keeps no reference to body.
func (a *App) Receive(ctx context.Context, inbox surface.Inbox, header http.Header, body []byte) (status int, response []byte) {
	if !a.signed(header, body) {
		return http.StatusUnauthorized, nil
	}
	response, err := a.route(ctx, inbox, body)
	switch {
	case errors.Is(err, errMalformed):
		return http.StatusBadRequest, nil
	case err != nil:
		slog.ErrorContext(ctx, "Slack event not stored", "error", err)
		return http.StatusServiceUnavailable, nil
	}
	return http.StatusOK, response
}

func (a *App) signed(header http.Header, body []byte) bool {
	verifier, err := slackgo.NewSecretsVerifier(header, a.config.SigningSecret)
	if err != nil {
		return false
	}
	_, err = verifier.Write(body)
	return err == nil && verifier.Ensure() == nil
}

// route goes by the body, as the signature doesn't cover the content type.
func (a *App) route(ctx context.Context, inbox surface.Inbox, body []byte) ([]byte, error) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return a.takeEvent(ctx, inbox, body)
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, errMalformed
	}
	if form.Has("command") {
		return a.takeCommand(ctx, inbox, command{form.Get("text"), form.Get("user_id"), form.Get("trigger_id")})
	}
	if !form.Has("payload") {
		return nil, nil // such as Slack's certificate check
	}
	return a.takeInteraction(ctx, inbox, []byte(form.Get("payload")))
}

// decode passes over fields of another type: kinds of event that Errand ignores
// use the same names for objects, and refusing them would only bring retries.
func decode(payload []byte, into any) error {
	err := json.Unmarshal(payload, into)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mismatch {
		return errMalformed
	}
	return nil
}
