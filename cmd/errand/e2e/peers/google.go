package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// googleModule holds Google's discovery documents. It is not in go.mod, as no code of it is used. CI reads this line.
const googleModule = "google.golang.org/api@v0.317.0"

var googleFolder = sync.OnceValue(func() string {
	cache, _ := exec.Command("go", "env", "GOMODCACHE").Output() // without it, the module is missing
	return filepath.Join(strings.TrimSpace(string(cache)), googleModule)
})

// GoogleAPIs returns the folder that has the descriptions of Google's APIs.
func GoogleAPIs(t testing.TB) string {
	t.Helper()
	if _, err := os.Stat(googleFolder()); err != nil {
		Missing(t, "needs Google's API descriptions: run go mod download "+googleModule)
	}
	return googleFolder()
}
