package teams

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	channelID = "msteams"
	clockSkew = 5 * time.Minute
)

// credential is what a token with a good signature, issuer, audience and time vouches for.
type credential struct {
	jwt.RegisteredClaims
	ServiceURL string `json:"serviceurl"`

	endorsements []string
}

func (a *App) authenticate(ctx context.Context, authorization string) (*credential, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, errors.New("no bearer token")
	}
	var c credential
	_, err := jwt.ParseWithClaims(token, &c, func(unverified *jwt.Token) (any, error) {
		id, _ := unverified.Header["kid"].(string)
		key, err := a.keys.find(ctx, id)
		c.endorsements = key.endorsements
		return key.public, err
	}, jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(a.issuer), jwt.WithAudience(a.AppID, strings.ToLower(a.AppID)), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	return &c, err
}

// authorize checks that a credential covers an activity, and that the activity is this tenant's.
func (a *App) authorize(c *credential, got *activity) error {
	service, err := url.Parse(got.ServiceURL)
	switch tenant := cmp.Or(got.ChannelData.Tenant.ID, got.Conversation.TenantID); {
	case got.ChannelID != channelID || !slices.Contains(c.endorsements, channelID):
		return errors.New("the activity or its signing key is not of Teams")
	case err != nil || service.Host == "" || !strings.EqualFold(strings.TrimRight(c.ServiceURL, "/"), strings.TrimRight(got.ServiceURL, "/")):
		return errors.New("the token is for another service URL")
	case tenant == "" || !strings.EqualFold(tenant, a.TenantID):
		return errors.New("the activity is from another tenant")
	}
	return nil
}
