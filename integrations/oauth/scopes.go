package oauth

import (
	"slices"
	"strings"
)

const offlineAccess = "offline_access"

var (
	identityScopes = []string{"openid", "email", "profile"}
	extraScopes    = append(slices.Clone(identityScopes), offlineAccess)
)

// scopesFor is all that a sign-in asks for.
func scopesFor(p Provider, app App, quirks Quirks, request Request) []string {
	needed := union(firstSet(quirks.Scopes, p.Scopes), request.Scopes)
	if len(needed) == 0 {
		return p.habits().scopes // naming others would take the place of the issuer's default ones
	}
	return union(needed, p.habits().scopes, safeExtras(p, app))
}

// safeExtras are the scopes for identity and refresh that cannot get a sign-in refused.
func safeExtras(p Provider, app App) []string {
	extras := p.ExtraScopes
	if len(app.Scopes) > 0 {
		extras = among(extras, app.Scopes)
	}
	// An entered app has only the scopes that its maker ticked.
	if app.Origin == Entered || !slices.Contains(extras, "openid") {
		return among(extras, []string{offlineAccess})
	}
	return extras
}

// union keeps the order, and splits entries that hold several scopes.
func union(lists ...[]string) []string {
	var all []string
	seen := map[string]bool{}
	for scope := range strings.FieldsSeq(strings.Join(slices.Concat(lists...), " ")) {
		if !seen[scope] {
			all, seen[scope] = append(all, scope), true
		}
	}
	return all
}

// among returns those of wanted that are offered.
func among(wanted, offered []string) []string {
	var both []string
	for _, name := range wanted {
		if slices.Contains(offered, name) {
			both = append(both, name)
		}
	}
	return both
}

func firstSet(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
