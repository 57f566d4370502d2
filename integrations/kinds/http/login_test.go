package http

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/kind"
	"errand/models"
)

func logInEachTime(ctx context.Context, ticket kind.Ticket) (string, error) {
	token, _, err := ticket.LogIn(ctx)
	return token, err
}

func TestALoginsBadRequestIsTheAccountsFaultOnlyIfItSaysSo(t *testing.T) {
	for said, blamed := range map[string]bool{
		`{"non_field_errors":["Unable to log in with provided credentials."]}`: true,
		`{"error":"invalid_grant"}`:                true,
		`Incorrect username or password`:           true,
		`{"password":["This field is required."]}`: false,
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, said)
		})
		conn := connTo(s.Server)
		conn.Keys.Auth, conn.Keys.Token = models.Auth{Type: models.LoginAuth, Login: models.Login{URL: s.URL}}, logInEachTime
		_, err := call(t, conn, "path: /", `{}`)
		assert.ErrorIs(t, err, kind.ErrRefused, said)
		assert.Equal(t, blamed, errors.Is(err, kind.ErrUnauthorized), said)
	}
}
