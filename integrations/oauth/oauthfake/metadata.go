package oauthfake

import "net/http"

type issuerMetadata struct {
	Issuer         string   `json:"issuer"`
	AuthorizeURL   string   `json:"authorization_endpoint"`
	TokenURL       string   `json:"token_endpoint"`
	RegisterURL    string   `json:"registration_endpoint,omitempty"`
	RevokeURL      string   `json:"revocation_endpoint,omitempty"`
	UserInfoURL    string   `json:"userinfo_endpoint,omitempty"`
	ResponseTypes  []string `json:"response_types_supported"`
	Scopes         []string `json:"scopes_supported,omitempty"`
	PKCEMethods    []string `json:"code_challenge_methods_supported,omitempty"`
	AuthMethods    []string `json:"token_endpoint_auth_methods_supported"`
	Prompts        []string `json:"prompt_values_supported,omitempty"`
	TakesDocuments bool     `json:"client_id_metadata_document_supported,omitempty"`
	NamesItself    bool     `json:"authorization_response_iss_parameter_supported,omitempty"`
	EntraCloud     string   `json:"cloud_instance_name,omitempty"`
}

var prompts = []string{"none", "login", "consent", "select_account"}

func (i *Issuer) metadataPath() string {
	if i.options.Like != "" {
		return "/.well-known/openid-configuration"
	}
	return "/.well-known/oauth-authorization-server"
}

func (i *Issuer) authMethods() []string {
	if i.options.SecretsOnly || i.options.Like != "" {
		return []string{authBasic, authPost}
	}
	return []string{authBasic, authPost, authNone}
}

func (i *Issuer) metadata(w http.ResponseWriter, _ *http.Request) {
	m := issuerMetadata{
		Issuer: i.URL, AuthorizeURL: i.URL + "/authorize", TokenURL: i.URL + "/token",
		ResponseTypes: []string{"code"}, PKCEMethods: []string{"S256"}, AuthMethods: i.authMethods(), Prompts: prompts,
		TakesDocuments: i.options.Documents != nil, NamesItself: true,
	}
	if !i.options.NoRegistration {
		m.RegisterURL = i.URL + "/register"
	}
	if !i.options.NoRevocation {
		m.RevokeURL = i.URL + "/revoke"
	}
	if !i.options.NoIdentity {
		m.UserInfoURL, m.Scopes = i.URL+"/userinfo", []string{"openid", "email", "profile"}
	}
	if i.options.Like == Entra {
		m.Scopes = append(m.Scopes, "offline_access")
		m.PKCEMethods, m.Prompts, m.NamesItself, m.EntraCloud = nil, nil, false, "entra.example"
	}
	sendJSON(w, http.StatusOK, m)
}
