package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const credentialWords = `(?i)(key|token|secret|passw(or)?d|credentials?|authorization|cookie|(^|[_-])(pat|pass|auth|dsn))`

var (
	endsAsCredential   = regexp.MustCompile(credentialWords + `[_-]?\d*$`)
	mentionsCredential = regexp.MustCompile(credentialWords + `[_-]`)
	holdsCredential    = regexp.MustCompile(`://[^/@]*:[^/@]*@|\bBearer \S`)
	// connectionSecret finds the name and value of one in "Server=db;Password=x".
	connectionSecret = regexp.MustCompile(`(?i)(?:^|[;=])\s*(\w*(?:password|key|secret|token)|pwd)\s*=\s*("[^"]*"|'[^']*'|[^;]+)`)
)

// long is the length from which a value may be a key.
const long = 16

// LooksSecret reports whether a named value should be sealed although nobody said so.
// A secret is masked in results, which would garble them for MAX_TOKENS=1000.
func LooksSecret(name, value string) bool {
	if _, err := strconv.ParseBool(value); err == nil {
		return false
	}
	return endsAsCredential.MatchString(name) || len(value) >= long && mentionsCredential.MatchString(name) || holdsCredential.MatchString(value) ||
		strings.Contains(value, ";") && connectionSecret.MatchString(value)
}

// signsAddress knows the names that mean a key only in a query, as Azure's do.
func signsAddress(name, value string) bool {
	return len(value) >= long && slices.Contains([]string{"code", "sig", "signature"}, strings.ToLower(name))
}
