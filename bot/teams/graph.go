package teams

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"errand/bot/surface"
)

// Locate finds a user by their email, and makes sure that they can be written to.
func (a *App) Locate(ctx context.Context, email string) (user string, profile surface.Profile, err error) {
	defer func() { a.noteReach(ctx, email, err) }()
	type found struct {
		ID, DisplayName, Mail, UserPrincipalName, UserType, PreferredLanguage string
		AccountEnabled                                                        *bool
	}
	var users struct{ Value []found }
	err = a.graph.call(ctx, http.MethodGet, a.graphURL+"/users?$select=id,displayName,mail,userPrincipalName,userType,preferredLanguage,accountEnabled&$filter="+
		escapeQuery("mail eq "+literal(email)+" or userPrincipalName eq "+literal(email)), nil, &users)
	switch {
	case refused(err).status == http.StatusForbidden:
		return "", profile, mayNotLookUp
	case err != nil:
		return "", profile, fmt.Errorf("look up a user in Graph: %w", err)
	case len(users.Value) != 1 || users.Value[0].AccountEnabled != nil && !*users.Value[0].AccountEnabled:
		return "", profile, noUser
	}
	one := users.Value[0]
	user = strings.ToLower(one.ID)
	if _, err := a.chatAt(ctx, surface.Address{User: user}); err != nil {
		return "", profile, err
	}
	return user, surface.Profile{
		Email: cmp.Or(one.Mail, one.UserPrincipalName), Name: one.DisplayName, Language: one.PreferredLanguage,
		Guest: strings.EqualFold(one.UserType, "guest") || isGuestName(one.UserPrincipalName),
	}, nil
}

// install adds the app from the organization's catalog to a user's own apps.
func (a *App) install(ctx context.Context, user string) error {
	var listed struct{ Value []struct{ ID string } }
	err := a.graph.call(ctx, http.MethodGet, a.graphURL+"/appCatalogs/teamsApps?$filter="+escapeQuery("externalId eq "+literal(a.AppID)), nil, &listed)
	if err == nil && len(listed.Value) == 0 {
		return notInCatalog
	}
	if err == nil {
		err = a.graph.call(ctx, http.MethodPost, a.graphURL+"/users/"+url.PathEscape(user)+"/teamwork/installedApps", struct {
			App string `json:"teamsApp@odata.bind"`
		}{a.graphURL + "/appCatalogs/teamsApps/" + listed.Value[0].ID}, nil)
	}
	switch status := refused(err).status; {
	case err == nil, status == http.StatusConflict: // it is there already
		return nil
	case status == http.StatusForbidden:
		return mayNotInstall
	case status == http.StatusNotFound:
		return noUser
	}
	return fmt.Errorf("install the app through Graph: %w", err)
}

// literal quotes a text for an OData filter.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func escapeQuery(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
