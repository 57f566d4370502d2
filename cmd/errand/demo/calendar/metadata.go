package calendar

import "net/http"

var (
	scopes      = []string{"openid", "email"}
	grantTypes  = []string{"authorization_code", "refresh_token"}
	authMethods = []string{"none"}
)

func describeResource(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Issuers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported"`
	}{origin(r) + Path, "Sample calendar", []string{origin(r) + issuerPath}, scopes})
}

func describeIssuer(w http.ResponseWriter, r *http.Request) {
	issuer := origin(r) + issuerPath
	writeJSON(w, http.StatusOK, struct {
		Issuer            string   `json:"issuer"`
		Authorization     string   `json:"authorization_endpoint"`
		Token             string   `json:"token_endpoint"`
		Registration      string   `json:"registration_endpoint"`
		Revocation        string   `json:"revocation_endpoint"`
		UserInfo          string   `json:"userinfo_endpoint"`
		Scopes            []string `json:"scopes_supported"`
		ResponseTypes     []string `json:"response_types_supported"`
		GrantTypes        []string `json:"grant_types_supported"`
		ChallengeMethods  []string `json:"code_challenge_methods_supported"`
		TokenMethods      []string `json:"token_endpoint_auth_methods_supported"`
		RevocationMethods []string `json:"revocation_endpoint_auth_methods_supported"`
		SendsIssuer       bool     `json:"authorization_response_iss_parameter_supported"`
	}{
		Issuer: issuer, Authorization: issuer + "/authorize", Token: issuer + "/token",
		Registration: issuer + "/register", Revocation: issuer + "/revoke", UserInfo: issuer + "/userinfo",
		Scopes: scopes, ResponseTypes: []string{"code"}, GrantTypes: grantTypes, ChallengeMethods: []string{"S256"},
		TokenMethods: authMethods, RevocationMethods: authMethods, SendsIssuer: true,
	})
}

// forCalendar takes a request that names no resource to mean the only one.
func forCalendar(r *http.Request) bool {
	resource := r.FormValue("resource")
	return resource == "" || resource == origin(r)+Path
}
