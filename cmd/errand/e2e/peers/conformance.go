package peers

import (
	"path/filepath"
	"testing"
)

// The installed releases of the MCP conformance suite, by their names in package.json.
const (
	ConformanceStable = "@modelcontextprotocol/conformance"
	ConformanceNext   = "conformance-next"
)

// Conformance returns the command line that runs a release of the suite, with its servers on loopback.
func Conformance(t testing.TB, release string, args ...string) []string {
	t.Helper()
	return append([]string{nodeWith(t, release), filepath.Join(folder(), "conformance.mjs"), release}, args...)
}
