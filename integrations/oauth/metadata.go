package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"errand/locales"
)

// resourceMetadata is what a server says about itself (RFC 9728).
type resourceMetadata struct {
	Resource oneOrMany `json:"resource"`
	Issuers  oneOrMany `json:"authorization_servers"`
	Scopes   oneOrMany `json:"scopes_supported"`
}

// issuerMetadata is what an issuer says about itself (RFC 8414, OpenID Connect).
type issuerMetadata struct {
	Issuer         string   `json:"issuer"`
	AuthorizeURL   string   `json:"authorization_endpoint"`
	TokenURL       string   `json:"token_endpoint"`
	RegisterURL    string   `json:"registration_endpoint"`
	RevokeURL      string   `json:"revocation_endpoint"`
	UserInfoURL    string   `json:"userinfo_endpoint"`
	Scopes         []string `json:"scopes_supported"`
	PKCEMethods    []string `json:"code_challenge_methods_supported"`
	AuthMethods    []string `json:"token_endpoint_auth_methods_supported"`
	Prompts        []string `json:"prompt_values_supported"`
	TakesDocuments bool     `json:"client_id_metadata_document_supported"`
	NamesItself    bool     `json:"authorization_response_iss_parameter_supported"`
	EntraCloud     string   `json:"cloud_instance_name"`
}

// vendor knows Entra in any of Microsoft's clouds.
func (m *issuerMetadata) vendor() Vendor {
	if m.EntraCloud != "" {
		return Entra
	}
	return ""
}

// oneOrMany is a JSON string or a list of them.
type oneOrMany []string

func (l *oneOrMany) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) != nil {
		_ = json.Unmarshal(data, (*[]string)(l)) // anything else reads as none
	} else if one != "" {
		*l = oneOrMany{one}
	}
	return nil
}

// resourceMetadata is zero if the server has none.
func (c Client) resourceMetadata(ctx context.Context, server *url.URL, named string) (resourceMetadata, error) {
	root := originOf(server) + "/.well-known/oauth-protected-resource"
	var failure error
	for _, address := range slices.Compact([]string{named, root + pathOf(server), root}) {
		if webURL(address) == nil {
			continue
		}
		var m resourceMetadata
		err := c.fetch(ctx, address, &m)
		switch {
		case len(m.Resource) > 0:
			return m, nil
		case len(m.Issuers) > 0:
			return resourceMetadata{}, locales.E("oauth.bad_metadata", "Member", "resource")
		case err != nil && sameOrigin(webURL(address), server):
			return resourceMetadata{}, err // the next document could name another issuer
		}
		// Behind a proxy, servers name an address of theirs that cannot be reached.
		failure = cmp.Or(failure, err)
	}
	return resourceMetadata{}, failure
}

// issuerMetadata is nil if the issuer has none. An issuer with a path is never
// looked up at the root, which belongs to another tenant.
func (c Client) issuerMetadata(ctx context.Context, issuer *url.URL) (*issuerMetadata, error) {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := originOf(issuer), pathOf(issuer)
	var failure error
	for _, address := range slices.Compact([]string{origin + oauth + path, origin + openID + path, origin + path + openID}) {
		var m issuerMetadata
		failure = cmp.Or(failure, c.fetch(ctx, address, &m))
		if m.Issuer != "" || m.AuthorizeURL != "" {
			return &m, nil
		}
	}
	return nil, failure
}

// fetch leaves the document as it is if there is none at the address.
func (c Client) fetch(ctx context.Context, address string, document any) error {
	a, err := c.send(ctx, http.MethodGet, address, nil, "")
	if outage(a.status) {
		return unavailable(address, a.status)
	}
	a.into(document)
	return err
}

func unavailable(address string, status int) error {
	return locales.E("oauth.unreachable", "Host", hostOf(address), "Cause", refusal{status: status}.words())
}
