package e2e

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm/llmfake"
	"errand/bot/teams"
	"errand/bot/teams/teamsfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

// startPlayground runs Microsoft's stand-in for a Teams client. It sends no tokens, so a proxy signs its requests.
// Its licence is for evaluation, so it is not among the peers. It listens on every interface, so there must be no other.
func startPlayground(t *testing.T) (*harness.Office, *peers.Chromium) {
	const port = "56150"
	script := os.Getenv("TEST_TEAMS_PLAYGROUND")
	if script == "" {
		t.Skip("needs TEST_TEAMS_PLAYGROUND; see docs/teams.md")
	}
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		require.False(t, i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0, "run this in a network namespace")
	}
	o := harness.New(t).UseTeams()
	o.Set("TEAMS_TENANT_ID=00000000-0000-0000-0000-0000000000001", "TEAMS_TOKEN_URL="+o.Teams.URL+"/login/"+teamsfake.TenantID) // its own tenant
	// Version 0.2.28 throws on a button that opens a dialog. Without that mark, the form comes as a card.
	connector := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body)
		r.Out.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"msteams":{"type"`), []byte(`"ignored":{"type"`))))
		r.Out.URL.Scheme, r.Out.URL.Host = "http", "127.0.0.1:"+port
	}})
	t.Cleanup(connector.Close)
	o.Allow(connector.Listener.Addr().String())
	o.Open(helpdeskWith(`accounts: [{owner: company, secret: "${TEAM_KEY}", share: [everyone]}]`))
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body)
		claims := o.Teams.Claims()
		claims["serviceurl"] = gjson.GetBytes(body, "serviceUrl").Str
		r.Out.Header.Set("Authorization", "Bearer "+teamsfake.TeamsKey.Sign(claims))
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(o.URL, "://")
	}})
	t.Cleanup(proxy.Close)

	playground := exec.CommandContext(t.Context(), "node", script, "start", "--disable-telemetry", "--channel-id", "msteams",
		"--app-endpoint", proxy.URL+teams.MessagesPath, "--port", port, "--service-url", connector.URL+"/_connector")
	playground.Dir, playground.Env = o.Folder, []string{"HOME=" + o.Folder, "BROWSER=none"}
	require.NoError(t, playground.Start())
	t.Cleanup(func() { _ = playground.Wait() })
	o.Await("the Playground to listen", func() bool {
		response, err := http.Get("http://127.0.0.1:" + port)
		return err == nil && response.Body.Close() == nil
	})
	browser := peers.StartChromium(t)
	browser.Open("http://127.0.0.1:" + port)
	return o, browser
}

func TestAConversationInMicrosoftsPlayground(t *testing.T) {
	o, browser := startPlayground(t)
	defer browser.Save("playground")
	say := func(text string) {
		browser.Until(`(document.querySelector("[contenteditable=true]").focus(), "focused")`)
		browser.Keys(text)
		browser.Keys("\r")
	}
	press := func(label string) { // the chat scrolls by itself, so a pointer would miss
		browser.Until(`(() => { const button = [...document.querySelectorAll("button")].findLast((b) => (b.ariaLabel || b.innerText) === "` + label + `"); return button ? (button.click(), "pressed") : "" })()`)
	}
	browser.Await("Welcome, Alex Wilber")
	say(readTicket)
	browser.Await("Consulted: Helpdesk")

	hold := llmfake.NewHold()
	o.Model.SetScript(llmfake.Sequence(llmfake.Reply{Text: "Smouldering, but **out**.", HoldAfterText: hold}))
	say("and now?")
	browser.Await("Smouldering")
	hold.Release()
	browser.Await("Smouldering, but out.")
	o.Model.SetScript(harness.Obedient)
	browser.Save("playground-stream")

	say(`use helpdesk_close_ticket {"id":"OPS-7","text":"` + strings.Repeat("W", 70) + `"}`)
	browser.Await("Nothing is sent until you confirm")
	browser.Save("playground-card")
	press("Edit")
	browser.Await("Cancel")
	browser.Save("playground-edit")
	browser.Until(`(() => { const input = [...document.querySelectorAll("input")].find(({value}) => value === "OPS-7"); return input ? (input.focus(), input.select(), "selected") : "" })()`)
	browser.Keys("OPS-8")
	press("Save")
	browser.Await("You have edited")
	press("Confirm")
	browser.Await("Outcome done")
	browser.Await("Confirmed by Alex Wilber")
	assert.Contains(t, string(harness.Only(t, o.Desk.Calls()[1:]).Arguments), "OPS-8")
}
