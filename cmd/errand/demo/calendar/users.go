package calendar

import (
	"net/http"
	"slices"
)

type user struct {
	Subject  string `json:"sub"`
	Name     string `json:"name"`
	Email    string `json:"email,omitempty"`
	Verified bool   `json:"email_verified,omitempty"`
}

var users = []user{
	{Subject: "1001", Name: "Ana", Email: "ana@example.com", Verified: true},
	{Subject: "1002", Name: "Ben", Email: "ben@example.com", Verified: true},
}

func describeUser(w http.ResponseWriter, r *http.Request) {
	switch g := grantOf(r.Context()); {
	case !slices.Contains(g.Scopes, "openid"):
		refuse(w, insufficientScope)
	case !slices.Contains(g.Scopes, "email"):
		writeJSON(w, http.StatusOK, user{Subject: g.User.Subject, Name: g.User.Name})
	default:
		writeJSON(w, http.StatusOK, g.User)
	}
}
