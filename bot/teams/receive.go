package teams

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"errand/bot/surface"
)

// maxActivityBytes is several times the largest message that Teams takes.
const maxActivityBytes = 1 << 20

// Receive answers one request of the Bot Connector. A response that is not
// empty is JSON. It keeps no reference to body.
func (a *App) Receive(ctx context.Context, inbox surface.Inbox, authorization string, body []byte) (status int, response []byte) {
	vouched, err := a.authenticate(ctx, authorization)
	switch {
	case errors.Is(err, errNoKeys):
		return http.StatusServiceUnavailable, nil
	case err != nil:
		slog.DebugContext(ctx, "Teams token refused", "error", err)
		return http.StatusUnauthorized, nil
	case len(body) > maxActivityBytes:
		return http.StatusRequestEntityTooLarge, nil
	}
	var got activity
	if !decode(body, &got) {
		return http.StatusBadRequest, nil
	}
	if err := a.authorize(vouched, &got); err != nil {
		slog.WarnContext(ctx, "Teams activity refused", "error", err)
		return http.StatusForbidden, nil
	}
	got.ServiceURL = strings.TrimRight(got.ServiceURL, "/")
	if response, err = a.take(ctx, inbox, &got); err != nil {
		slog.ErrorContext(ctx, "Teams activity not stored", "error", err)
		return http.StatusServiceUnavailable, nil
	}
	return http.StatusOK, response
}

// decode passes over fields of another type, as kinds of activity that Errand ignores use the same names.
func decode(payload []byte, into any) bool {
	err := json.Unmarshal(payload, into)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mismatch
}

// invokes are those that come from Teams' own controls.
var invokes = map[string]func(*App, context.Context, surface.Inbox, *activity) ([]byte, error){
	"message/fetchTask": (*App).takeThumb, "message/submitAction": (*App).takeReport, "fileConsent/invoke": (*App).takeConsent,
}

func (a *App) take(ctx context.Context, inbox surface.Inbox, got *activity) ([]byte, error) {
	const botPrefix = "28:"
	if got.Conversation.ID == "" || got.From.ID == "" || strings.HasPrefix(got.From.ID, botPrefix) {
		return nil, nil
	}
	switch got.Type {
	case "message", "invoke", "conversationUpdate":
	case "installationUpdate":
		if strings.HasPrefix(got.Action, "remove") {
			return nil, a.routes.forget(ctx, got)
		}
	default:
		return nil, nil
	}
	if err := a.routes.learn(ctx, got); err != nil {
		return nil, err
	}
	if take := invokes[got.Name]; take != nil && got.Type == "invoke" {
		return take(a, ctx, inbox, got)
	}
	if pressed, is := pressOf(got); is {
		return a.takePress(ctx, inbox, got, pressed)
	}
	if lobby, has := inbox.(surface.Lobby); has && got.Type == "installationUpdate" && got.Action == "add" && !got.address().Public {
		return nil, lobby.Enter(ctx, surface.Entered{At: got.address(), Profile: a.profileOf(got)})
	}
	if got.Type == "message" && got.ID != "" {
		return nil, a.hear(ctx, inbox, got)
	}
	return nil, nil
}
