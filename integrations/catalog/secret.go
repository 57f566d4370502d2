package catalog

import (
	"regexp"
	"strconv"
)

const credentialWords = `(?i)(key|token|secret|passw(or)?d|credentials?|authorization|cookie|(^|[_-])(pat|pass|auth|dsn))`

var (
	endsAsCredential   = regexp.MustCompile(credentialWords + `[_-]?\d*$`)
	mentionsCredential = regexp.MustCompile(credentialWords + `[_-]`)
	holdsCredential    = regexp.MustCompile(`://[^/@]*:[^/@]*@|\bBearer \S`)
)

// LooksSecret reports whether a named value should be sealed although nobody said so.
// A secret is masked in results, which would garble them for MAX_TOKENS=1000.
func LooksSecret(name, value string) bool {
	const long = 16
	if _, err := strconv.ParseBool(value); err == nil {
		return false
	}
	return endsAsCredential.MatchString(name) || len(value) >= long && mentionsCredential.MatchString(name) || holdsCredential.MatchString(value)
}
