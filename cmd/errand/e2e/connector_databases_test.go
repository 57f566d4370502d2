package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

func TestDatabasesBehindAConnector(t *testing.T) {
	t.Parallel()
	network := peers.NewNetwork(t)
	warehouses := []*peers.Warehouse{peers.PostgresWarehouse(t), peers.MariaDBWarehouse(t)}
	o := harness.New(t, "DB_PASSWORD="+peers.Password).Open("people: [{email: ben@example.com, role: builder}]")
	site, olga, ben := o.SiteIn(network), o.ClientOf("olga@example.com"), o.ClientOf("ben@example.com")
	for at, w := range warehouses {
		name, inside := w.Engine, fmt.Sprint("127.0.0.1:", 81+at)
		w.Exec(orders)
		network.Offer(81+at, w.Server())
		attempts := w.WaysRound()
		login := w.Login("ALL")
		use := func(tool, statement string) string {
			quoted, _ := json.Marshal(statement)
			return fmt.Sprintf(`use %s_%s {"sql":%s}`, name, tool, quoted)
		}
		sleeping := func(count string) func() bool {
			return func() bool {
				return count == w.Value(w.Either(
					"SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = '",
					"SELECT count(*) FROM information_schema.processlist WHERE info LIKE '%sleep(600)%' AND user = '")+login+"'")
			}
		}
		connector := site.Enrol(name, inside)
		file := fmt.Sprintf(`
services: [%s]
integrations:
  - name: %s
    template: %[2]s
    service: %[2]s
    settings: {database: %s, tls: false}
    permissions: {tools: {execute: confirm}}
    accounts: [{owner: company, username: %s, secret: "${DB_PASSWORD}", share: [everyone]}]`, service(name, name, inside, "connectors: ["+name+"]"), name, w.Name, login)
		o.Apply(file)
		assert.NotContains(t, o.Apply(o.Run("export")).Stdout, name)
		assert.Contains(t, o.Try(strings.Replace(file, "tls: false", "host: db.test", 1), "apply", "-").Stderr, "come from the service")
		assert.Contains(t, o.Ana.Asks(use("query", "SELECT total FROM orders WHERE id = 1")).Text, `[["10.50"]]`)

		for _, attempt := range attempts {
			assert.Contains(t, o.Ana.Asks(use("query", attempt)).Text, "Error", attempt)
		}
		w.AssertUnwritten(t)
		o.Ana.Clicks(o.Ana.GetsCard(use("execute", "DELETE FROM orders WHERE id = 2")), "confirm")
		assert.Equal(t, "1", w.Value("SELECT count(*) FROM orders"))

		olga.Must("PATCH /integrations/"+name, `{"settings": {"time_limit": "600"}}`)
		sleep := w.Either("pg_sleep(600)", "sleep(600)")
		o.Ana.DM(use("query", "SELECT "+sleep))
		o.Await("the query to run", sleeping("1"))
		o.Ana.Says("stop")
		o.Await("the query to stop on the server", sleeping("0"))

		card := o.Ana.GetsCard(use("execute", "UPDATE orders SET total = 0 WHERE "+sleep+" IS NOT NULL"))
		posts := o.PostsAfter(func() {
			o.Ana.Click(card, "confirm")
			o.Await("the write to run", sleeping("1"))
			connector.Kill()
			site.Start(name, "--allow", inside)
		})
		assert.Contains(t, fmt.Sprint(textsOf(posts)), outcomeUnknown)
		w.Exec(w.Either("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '"+login+"'", "KILL USER "+login))
	}

	o.Case(t, "choosing", func(t *testing.T) {
		add := fmt.Sprintf(`{"template": "postgresql", "title": "Own", "service": "postgresql", "settings": {"database": %q, "tls": "false"}}`, warehouses[0].Name)
		assert.Equal(t, "service.other_protocol", olga.Do("POST /integrations", strings.Replace(add, `"service": "postgresql"`, `"service": "mysql"`, 1)).Get("code"))
		assert.Equal(t, "service.not_pickable", ben.Do("POST /integrations", add).Get("code"))
		const moved = `{"protocol": "postgresql", "host": "localhost", "port": 81, "connectors": ["postgresql"], "pickers": ["ben@example.com"]}`
		assert.Contains(t, olga.Do("PUT /services/postgresql", moved).Get("effects.0"), "paused")
		assert.Equal(t, "service.other_protocol", olga.Do("PUT /services/postgresql", strings.Replace(moved, "postgresql", "oracle", 1)).Get("code"))
		olga.Must("PUT /services/postgresql?confirm=true", moved)
		assert.Equal(t, "localhost", olga.Must("GET /integrations/postgresql").Get("setup.settings.host"))

		console := o.BrowserOf("ben@example.com")
		console.Open(o.URL+"/add/template/postgresql").Press("Next", "title", "Own", "service", "postgresql", "database", warehouses[0].Name, "tls", "").Press("Connect", "username", warehouses[0].Login("SELECT"), "secret", peers.Password).Press("Finish")
		olga.Must("PUT /services/postgresql", strings.Replace(moved, `"ben@example.com"`, "", 1))
		console.Open(pageOf(o, "own", "general")).Press("Save and check", "row_limit", "5")
		assert.Equal(t, `["postgresql","5","working"]`, ben.Must("GET /integrations/own").Get("setup.[service,settings.row_limit,check.state]"))
		assert.Equal(t, "service.not_pickable", ben.Do("PATCH /integrations/own", `{"settings": {"database": "payroll"}}`).Get("code"))
	})
}
