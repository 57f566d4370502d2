package sso

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"errand/models"
)

// complete adds to a token's claims what did not fit in it, and returns the
// groups. They are nil if the provider cannot say, which takes none away.
func (p *Provider) complete(ctx context.Context, remote *oidc.Provider, token *oauth2.Token, told claims) (*models.ClaimedGroups, error) {
	elsewhere, _ := told["_claim_names"].(map[string]any)
	tooMany := elsewhere[p.GroupsClaim] != nil || p.GroupsClaim == "groups" && told.is("hasgroups")
	lacksGroups := p.GroupsClaim != "" && told[p.GroupsClaim] == nil
	var unknown error
	switch {
	case p.Vendor == Entra && tooMany:
		ids, err := graphGroups(ctx, origin(p.endpoints.UserInfoURL), token)
		if unknown = err; err == nil {
			return &models.ClaimedGroups{Values: ids, OnlyGUIDs: true}, nil
		}
	case (p.Vendor == Okta || p.Vendor == Other) && p.endpoints.UserInfoURL != "" && (lacksGroups || told["email"] == nil):
		var more claims
		if more, unknown = userInfo(ctx, remote, token); unknown == nil && more.text("sub") != told.text("sub") {
			return nil, p.untrusted("userinfo sub")
		}
		told.fill(more)
	}
	if p.GroupsClaim == "" {
		return &models.ClaimedGroups{}, nil
	}
	if told[p.GroupsClaim] == nil && (tooMany || unknown != nil) {
		slog.Warn("the sign-in provider did not tell somebody's groups, so they stay as they are", "subject", told.text("sub"), "error", unknown)
		return nil, nil
	}
	return &models.ClaimedGroups{Values: told.list(p.GroupsClaim)}, nil
}

// fill adds what is missing. An email and the word on it come from the same source.
func (c claims) fill(more claims) {
	if c["email"] == nil {
		delete(c, "email_verified")
	} else if more.text("email") != c.text("email") {
		delete(more, "email_verified")
	}
	for name, value := range more {
		if c[name] == nil {
			c[name] = value
		}
	}
}

func userInfo(ctx context.Context, remote *oidc.Provider, token *oauth2.Token) (told claims, err error) {
	info, err := remote.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, errors.New("userinfo did not answer") // the library's error quotes the body, which may echo the token
	}
	err = info.Claims(&told)
	return told, err
}

// graphGroups asks Microsoft Graph, which also serves Entra's userinfo. The token goes to no other host.
func graphGroups(ctx context.Context, graph string, token *oauth2.Token) (ids []string, err error) {
	const maxPages = 20
	next := graph + "/v1.0/me/transitiveMemberOf?$select=id&$top=999"
	for pages := 0; next != ""; pages++ {
		if pages == maxPages || origin(next) != graph {
			return nil, errors.New("the list of groups does not end, or goes on at another host")
		}
		var page struct {
			Value []claims
			Next  string `json:"@odata.nextLink"`
		}
		if err := getJSON(ctx, next, token, &page); err != nil {
			return nil, err
		} else if page.Value == nil {
			return nil, errors.New("the answer has no list of groups")
		}
		for _, entry := range page.Value {
			if entry.text("@odata.type") == "#microsoft.graph.group" { // roles and units are listed too
				ids = append(ids, entry.text("id"))
			}
		}
		next = page.Next
	}
	return ids, nil
}

func getJSON(ctx context.Context, address string, token *oauth2.Token, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	response, err := oauth2.NewClient(ctx, nil).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
