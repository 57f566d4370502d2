package sso

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/locales"
)

var (
	tenantID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	domains  = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+(,[a-z0-9-]+(\.[a-z0-9-]+)+)*$`)
	teamID   = regexp.MustCompile(`^T[A-Z0-9]{2,30}$`)
)

// tidied keeps only what the vendor takes, so that a form may leave its other fields filled.
func (s Settings) tidied() (Settings, error) {
	refuse := func(field string, why error) (Settings, error) {
		return Settings{}, catalog.FieldError{Field: field, Cause: why}
	}
	fields := s.Vendor.Fields()
	if fields == nil {
		return refuse("vendor", locales.E("sso.bad_vendor"))
	}
	for field, value := range map[string]*string{
		"tenant": &s.Tenant, "domain": &s.Domain, "team": &s.Team, "issuer": &s.Issuer, "cloud": &s.Cloud, "client_id": &s.ClientID, "groups_claim": &s.GroupsClaim,
	} {
		if *value = strings.TrimSpace(*value); !slices.Contains(fields, field) {
			*value = ""
		} else if !plain(*value) {
			return refuse(field, locales.E("sso.not_plain", "Limit", maxValue))
		}
	}
	s.TrustEmails = s.TrustEmails && slices.Contains(fields, "trust_emails")
	s.Tenant, s.Team = strings.ToLower(s.Tenant), strings.ToUpper(s.Team)
	s.Domain = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(s.Domain), ",", " ")), ",")
	s.Cloud = strings.TrimRight(withScheme(s.Cloud), "/")
	s.Issuer = cmp.Or(s.Cloud, vendors[s.Vendor].home, strings.TrimSuffix(withScheme(s.Issuer), discoveryPath))
	owner := ownerOf(s.Issuer)
	switch {
	case s.Vendor == Entra && !tenantID.MatchString(s.Tenant):
		return refuse("tenant", locales.E("sso.bad_tenant"))
	case s.Vendor == Google && !domains.MatchString(s.Domain):
		return refuse("domain", locales.E("sso.bad_domain"))
	case s.Vendor == Slack && !teamID.MatchString(s.Team):
		return refuse("team", locales.E("sso.bad_team"))
	case !isAddress(s.Issuer) || strings.ContainsAny(s.Issuer, "?#"):
		if s.Cloud != "" {
			return refuse("cloud", locales.E("sso.bad_issuer"))
		}
		return refuse("issuer", locales.E("sso.bad_issuer"))
	case owner != "" && owner != s.Vendor: // these serve everybody, and only their own vendor's checks keep strangers out
		return refuse("vendor", locales.E("sso.other_vendor", "Provider", vendors[owner].title))
	case s.ClientID == "":
		return refuse("client_id", locales.E("sso.missing"))
	case s.Vendor == Entra:
		s.Issuer += "/" + s.Tenant + "/v2.0"
	}
	return s, nil
}

func withScheme(typed string) string {
	if typed == "" || strings.Contains(typed, "://") {
		return typed
	}
	return "https://" + typed
}

// isAddress leaves it to the egress rules whether plain HTTP will do.
func isAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Hostname() != "" && address.User == nil
}

// origin returns an address without its path, or "".
func origin(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return strings.ToLower(parsed.Scheme + "://" + parsed.Host)
	}
	return ""
}
