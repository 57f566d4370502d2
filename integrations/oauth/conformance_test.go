package oauth_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
)

var (
	authScenario  = regexp.MustCompile(`(?m)^\S+ auth/\S+: \d+ passed.*$`)
	cleanScenario = regexp.MustCompile(`^✓ \S+ [1-9]\d* passed, 0 failed$`)
)

func TestConformance(t *testing.T) {
	program, err := os.Executable()
	require.NoError(t, err)
	for _, run := range []struct {
		name, release, suite string
		scenarios            int
	}{
		{"stable", peers.ConformanceStable, "auth", 14},
		{"stable", peers.ConformanceStable, "backcompat", 2},
		{"stable", peers.ConformanceStable, "draft", 3},
		{"next", peers.ConformanceNext, "auth", 14},
		{"next", peers.ConformanceNext, "backcompat", 2},
		{"next", peers.ConformanceNext, "draft", 11},
	} {
		t.Run(run.name+"/"+run.suite, func(t *testing.T) {
			line := peers.Conformance(t, run.release, "client", "--command", "'"+program+"'", "--suite", run.suite, "--timeout", "300000")
			// The exit status would also count the draft's scenarios on other subjects, which the driver does not play.
			output, _ := exec.CommandContext(t.Context(), line[0], line[1:]...).CombinedOutput()
			results := authScenario.FindAllString(string(output), -1)
			require.Len(t, results, run.scenarios, "%s", output)
			for _, result := range results {
				assert.Regexp(t, cleanScenario, result)
			}
		})
	}
}
