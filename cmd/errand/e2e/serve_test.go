package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
)

// statusOf returns 0 if the server cannot be reached.
func statusOf(url string) int {
	response, err := http.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestSIGTERMLetsTheWorkUnderWayFinish(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	assert.Equal(t, http.StatusOK, statusOf(o.Server.URL+"/readyz"))
	card := o.Ben.GetsCard(closeTicket)
	allowed, confirmed := o.Desk.HoldBefore("add_comment"), o.Desk.HoldBefore("close_ticket")
	o.Ana.DM(addComment)
	o.Ben.Click(card, "confirm")
	allowed.Wait()
	confirmed.Wait()

	o.Server.Signal(syscall.SIGTERM)
	o.Await("the port to close", func() bool { return statusOf(o.Server.URL+"/healthz") == 0 })
	allowed.Release()
	confirmed.Release()

	assert.Zero(t, o.Server.Wait())
	assertContainsAll(t, o.Slack.String(), "Result: add_comment ran", "Outcome done")
	assert.Contains(t, o.Now(card).Text, "Done.")
}

const otherKey = "YW5vdGhlci1tYXN0ZXIta2V5LW9mLTMyLWJ5dGVzLTI="

func assertRefusesToServe(t *testing.T, o *harness.Office, why string) {
	t.Helper()
	result := o.Try("", "serve")
	assert.Equal(t, 1, result.Status)
	assert.Contains(t, result.Stderr, why)
}

func TestAWrongMasterKeyStopsStartUpAndAnOlderOneStillOpens(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Apply(harness.Workspace(o.Desk.URL))

		o.Set("ERRAND_KEY=" + otherKey)
		assertRefusesToServe(t, o, "does not open this database")
		o.Set("ERRAND_KEY=short")
		assertRefusesToServe(t, o, "no valid master key")
		o.Set("ERRAND_KEY=")
		assertRefusesToServe(t, o, "master key")

		o.Set("ERRAND_KEY=" + otherKey + "," + harness.MasterKey)
		o.Serve()
		assert.Contains(t, o.Ana.Asks(readTicket).Text, "Printer on fire")
	}, "ERRAND_KEY="+harness.MasterKey)
}

func TestALostKeyFileIsNotReplaced(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	o.Apply(harness.Workspace(o.Desk.URL))
	file := filepath.Join(o.Data, "key")
	for _, path := range []string{o.Data, file, filepath.Join(o.Data, "errand.db")} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
	key, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.Remove(file))

	assertRefusesToServe(t, o, "is missing. Nothing was changed.")
	assert.NoFileExists(t, file)

	o.Set("ERRAND_KEY=" + strings.TrimSpace(string(key)))
	assert.Contains(t, o.Run("call", "--as", "ana@example.com", "helpdesk_get_ticket", `{"id":"OPS-7"}`), "Printer on fire")
}

func TestTheDemosCardsOutliveAnotherDemoCommand(t *testing.T) {
	t.Parallel()
	o := harness.New(t, harness.NoModel, "ERRAND_EGRESS_ALLOW=")
	o.Data += "-demo"
	o.Serve("--demo")
	card := o.Ana.GetsCard("run helpdesk_close_ticket id=T-101")

	o.Run("tools", "--demo")

	assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, `"status": "closed"`)
}
