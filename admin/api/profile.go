package api

import (
	"time"

	"errand/models"
	"errand/models/people"
	"errand/models/tokens"
)

func profileRoutes(r *routes) {
	route(r, "get-me", "GET /me", "", func(c *call, _ *struct{}) (Person, error) { return c.personOf(c.view.Person) })
	route(r, "change-me", "PATCH /me", models.MayWrite, changeMe)
	route(r, "list-tokens", "GET /tokens", models.MayRead, listTokens)
	command(r, "revoke-token", "DELETE /tokens/{id}", models.MayWrite, revokeToken)
}

// Token is a personal token, without its secret.
type Token struct {
	ID        models.ID      `json:"id"`
	Name      string         `json:"name"`
	Scopes    []models.Right `json:"scopes" nullable:"false" doc:"Of read, write and chat."`
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt time.Time      `json:"expires_at"`
	UsedAt    time.Time      `json:"used_at,omitzero" doc:"The last use, if there was one."`
}

func tokenOf(t *models.Token) Token {
	return Token{t.ID, t.Name, t.Rights, timeOf(t.CreatedAt), timeOf(t.ExpiresAt), timeOf(t.UsedAt)}
}

func changeMe(c *call, in *with[ProfileChange]) (Person, error) {
	me := *c.view.Person
	err := in.Body.apply(&me)
	if err == nil {
		err = c.write(func(tx *models.Tx) error { return at("name", people.SetOwn(tx, me.Name, me.Language, me.Timezone)) })
	}
	if err != nil {
		return Person{}, err
	}
	return c.personOf(&me)
}

func listTokens(c *call, in *Paged) (List[Token], error) {
	rows, err := tokens.Of(c.scope, c.view.Person.ID)
	return pageOf(rows, *in, tokenKey, tokenOf), err
}

func revokeToken(c *call, in *ByID) error {
	return c.write(func(tx *models.Tx) error { return tokens.Revoke(tx, in.ID) })
}
