package oauth

import (
	"regexp"
	"strings"
)

// Challenge is what a server's 401 or 403 says about signing in.
type Challenge struct {
	ResourceMetadata string `json:"resource_metadata,omitempty"`
	Scope            string `json:"scope,omitempty"`
	Error            string `json:"error,omitempty"`
}

var (
	// An item is a scheme, or a parameter with a quoted or a bare value. Bare
	// values are read generously, as servers leave URLs unquoted.
	challengeItem = regexp.MustCompile(`([^\s,="]+)(\s*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^\s,"]*)))?`)
	quotedPair    = regexp.MustCompile(`\\(.)`)
)

// ParseChallenge reads the Bearer challenge among WWW-Authenticate headers.
func ParseChallenge(wwwAuthenticate []string) Challenge {
	var c Challenge
	fields := map[string]*string{"resource_metadata": &c.ResourceMetadata, "scope": &c.Scope, "error": &c.Error}
	bearer := false
	for _, header := range wwwAuthenticate {
		for _, item := range challengeItem.FindAllStringSubmatch(header, -1) {
			name, isParameter := strings.ToLower(item[1]), item[2] != ""
			if !isParameter {
				bearer = name == "bearer"
			} else if field := fields[name]; bearer && field != nil && *field == "" {
				*field = quotedPair.ReplaceAllString(item[3], "$1") + item[4]
			}
		}
	}
	return c
}
