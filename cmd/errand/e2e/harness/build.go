package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var buildFolder string

// Main runs a package's tests, and then removes the program that they built.
func Main(m *testing.M) {
	var err error
	if buildFolder, err = os.MkdirTemp("", "errand-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildFolder)
	m.Run()
}

// Binary returns the program's path. It has the race detector if the tests do.
func Binary(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, buildFolder, "call harness.Main from TestMain")
	path, err := build()
	require.NoError(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) { return compile("errand") })

func compile(program string) (string, error) {
	path := filepath.Join(buildFolder, program)
	info, _ := debug.ReadBuildInfo()
	build := []string{"build", "-ldflags=-w", "-o", path}
	for _, setting := range info.Settings {
		if setting.Key == "-race" || setting.Key == "-gcflags" {
			build = append(build, setting.Key+"="+setting.Value)
		}
	}
	if out, err := exec.Command("go", append(build, "errand/cmd/"+program)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the program: %w\n%s", err, out)
	}
	return path, dependOnSources()
}

// dependOnSources lists the module's folders, as go test reuses a result until
// something changes that the test itself has opened.
func dependOnSources() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	return filepath.WalkDir(filepath.Dir(string(module)), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		return err
	})
}
