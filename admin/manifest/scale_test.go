package manifest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
)

// company gives each person a Slack id, a group and an account, and has one integration per 20 people.
func company(people int) string {
	const perIntegration = 20
	var text strings.Builder
	text.WriteString("people:\n  - {email: admin@example.com, role: admin}\n")
	for n := range people {
		fmt.Fprintf(&text, "  - {email: p%d@example.com, slack_id: U%d, groups: [g%d]}\n", n, n, n/perIntegration)
	}
	text.WriteString("integrations:\n")
	for n := range people {
		if n%perIntegration == 0 {
			fmt.Fprintf(&text, "  - name: desk%d\n    url: DESK\n    auth: {type: token}\n    share: [group:g%d]\n    accounts:\n", n, n/perIntegration)
		}
		fmt.Fprintf(&text, "      - {owner: p%d@example.com, secret: key-%d}\n", n, n)
	}
	return text.String()
}

func BenchmarkCompany(b *testing.B) {
	for _, database := range []string{"sqlite", "postgres"} {
		for _, people := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(database, "/", people), func(b *testing.B) {
				for b.Loop() {
					url := ""
					if database == "postgres" {
						url = peers.Postgres(b)
					}
					o, file := newOffice(b, url), company(people)
					measure := func(step string, do func()) {
						start := time.Now()
						do()
						b.ReportMetric(time.Since(start).Seconds(), step+"-s")
					}
					measure("apply", func() { _, warnings := o.apply(file); require.Empty(b, warnings) })
					measure("again", func() { changes, _ := o.apply(file); require.Empty(b, changes) })
					measure("export", func() { require.Contains(b, o.export(), fmt.Sprintf("p%d@example.com", people-1)) })
				}
			})
		}
	}
}
