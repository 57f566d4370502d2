package harness

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/bot/teams/teamsfake"
	"errand/integrations/kinds/mcp/mcpfake"
)

// Settings that tests often pass to Start or New.
const (
	// NoModel leaves Errand with its commands alone.
	NoModel = "ERRAND_MODEL="
	// ShortLeases lets a killed process's work be taken over soon.
	ShortLeases = "ERRAND_LEASE=1s"
)

// Office is one installation with the systems around it.
type Office struct {
	Slack *slackfake.Server
	// Teams is nil until UseTeams.
	Teams *teamsfake.Server
	Model *llmfake.Server
	Desk  *mcpfake.Server
	// Ana and Ben have their own helpdesk keys, and Cleo has none.
	Ana, Ben, Cleo *Person
	// Server is the process that Slack delivers to.
	Server *Process
	// Folder is the program's working folder, and Data its data folder.
	Folder, Data string
	// URL is the public address.
	URL string

	t        testing.TB
	settings map[string]string
	log      transcript
	db       *sql.DB
	front    balancer
}

// Start returns an office that serves Workspace. Settings are NAME=value.
func Start(t testing.TB, settings ...string) *Office {
	t.Helper()
	return New(t, settings...).Open()
}

// New returns an office in which Errand has never run.
func New(t testing.TB, settings ...string) *Office {
	o := &Office{
		Slack: slackfake.Start(t), Model: llmfake.Start(t, Obedient), Folder: t.TempDir(),
		t: t, settings: map[string]string{},
	}
	o.Data = filepath.Join(o.Folder, "errand-data")
	o.Ana = o.AddPerson(slackfake.User{Email: "ana@example.com", Name: "Ana"})
	o.Ben = o.AddPerson(slackfake.User{Email: "ben@example.com", Name: "Ben"})
	o.Cleo = o.AddPerson(slackfake.User{Email: "cleo@example.com", Name: "Cleo"})
	o.Set("PATH="+os.Getenv("PATH"), "HOME="+o.Folder, "GORACE=atexit_sleep_ms=0", "ERRAND_LISTEN=127.0.0.1:0")
	o.Set("ANA_KEY="+AnaKey, "BEN_KEY="+BenKey, "TEAM_KEY="+TeamKey)
	o.startBalancer()
	o.Set(o.Slack.Env()...)
	// Until UseTeams, a bot that a test enters finds nobody.
	o.Set("TEAMS_OPENID_URL="+o.Slack.URL+"none", "TEAMS_TOKEN_URL="+o.Slack.URL+"none", "TEAMS_GRAPH_URL="+o.Slack.URL+"none")
	o.Set(o.Model.Env(llmfake.Compatible)...)
	o.Desk = o.AddServer(mcpfake.Options{Tools: DeskTools(), Tokens: []string{AnaKey, BenKey, TeamKey}})
	o.Set(settings...)
	t.Cleanup(o.judgeLog)
	return o
}

// Open applies Workspace and any further files, and starts the server.
func (o *Office) Open(files ...string) *Office {
	o.t.Helper()
	o.Apply(Workspace(o.Desk.URL))
	for _, file := range files {
		o.Apply(file)
	}
	o.Serve()
	return o
}

// Case runs a subtest in this office. The harness's own checks then fail that subtest, and a server that it starts ends with it.
func (o *Office) Case(t *testing.T, name string, run func(*testing.T)) {
	o.database() // it must outlast the subtest
	t.Run(name, func(inner *testing.T) {
		outer := o.t
		defer func() { o.t = outer }()
		o.t = inner
		run(inner)
	})
}

// Set changes the environment of the processes to come.
func (o *Office) Set(settings ...string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		o.settings[name] = value
	}
}

// Env returns the whole environment of the processes to come.
func (o *Office) Env() (settings []string) {
	for name, value := range o.settings {
		settings = append(settings, name+"="+value)
	}
	return settings
}

// Allow adds an entry to ERRAND_EGRESS_ALLOW.
func (o *Office) Allow(destination string) {
	const name = "ERRAND_EGRESS_ALLOW"
	o.settings[name] = strings.TrimPrefix(o.settings[name]+","+destination, ",")
}

// AddServer starts an MCP server that the processes to come may reach.
func (o *Office) AddServer(options mcpfake.Options) *mcpfake.Server {
	server := mcpfake.Start(o.t, options)
	o.Allow(server.Address)
	return server
}

// Log returns what all processes have written to standard error.
func (o *Office) Log() string { return o.log.String() }

func (o *Office) judgeLog() {
	for _, alarm := range []string{"DATA RACE", "panic"} {
		if strings.Contains(o.Log(), alarm) {
			o.t.Errorf("the program reported %q", alarm)
		}
	}
	if o.t.Failed() {
		o.t.Logf("standard error:\n%s\nSlack:\n%.20000s", o.Log(), o.Slack)
		if o.Teams != nil {
			o.t.Logf("Teams:\n%.20000s", o.Teams)
		}
	}
}
