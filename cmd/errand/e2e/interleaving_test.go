package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

// version names one request with one set of arguments, such as R3v7. A card has it last, after the reason.
func version(text string) string {
	return regexp.MustCompile(`(?s).*(R\d+v\d+)`).FindStringSubmatch(text)[1]
}

// Cards of every age are pressed, several at once, between edits, expiries, revocations and kills.
func TestNoActionRunsTwiceUnapprovedOrWithOtherArguments(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		const steps = 70
		random := rand.New(rand.NewPCG(9, 2))
		server := o.AddServer(mcpfake.Options{Tools: shopTools()})
		o.Open(fmt.Sprintf(`integrations: [{name: shop, url: %q, share: [everyone],
  permissions: {tools: {refund: approve}, approvers: [ana@example.com, ben@example.com, cleo@example.com, olga@example.com], approvals: 2}}]`, server.URL))
		admin := o.AddPerson(slackfake.User{Email: "olga@example.com"})
		olga, everyone := o.ClientOf("olga@example.com"), []*harness.Person{o.Ana, o.Ben, o.Cleo, admin}
		var seen []slackfake.Post
		words, dead, cleoApproves, restarts := map[string][]*harness.Person{}, map[string]bool{}, true, 0
		pick := func(action string) (post slackfake.Post, found bool) {
			fitting := slices.DeleteFunc(slices.Clone(seen), func(p slackfake.Post) bool {
				return !slices.ContainsFunc(p.Buttons, func(b slackfake.Button) bool { return b.Action == action })
			})
			if fitting = fitting[max(0, len(fitting)-6):]; len(fitting) == 0 {
				return post, false
			}
			return fitting[random.IntN(len(fitting))], true
		}
		for step := range steps {
			before := len(server.Calls())
			switch roll := random.IntN(20); {
			case roll < 3 || step == 0:
				o.Ana.Says(fmt.Sprintf(`use shop_refund {"order":"R%dv0"}`, step))
			case roll < 5:
				if card, found := pick("edit"); found && version(o.Now(card).Text) == version(card.Text) && len(o.Now(card).Buttons) > 0 {
					request, _, _ := strings.Cut(version(card.Text), "v")
					o.Ana.Click(card, "edit")
					if faults, _ := o.Ana.Submit(o.Slack.WaitModal(o.Ana.User), map[string]string{"arg.order": fmt.Sprintf("%sv%d", request, step)}); len(faults) == 0 {
						dead[version(card.Text)] = true
					}
				}
			case roll == 5:
				if card, found := pick("edit"); found && len(o.Now(card).Buttons) > 0 {
					now := version(o.Now(card).Text)
					o.Exec("UPDATE calls SET expires_at = 1 WHERE arguments LIKE '%" + now + `"%'`)
					o.Ana.Click(o.Now(card), "reject")
					dead[now] = true
				}
			case roll == 6:
				cleoApproves = !cleoApproves
				olga.Must("PATCH /integrations/shop/safeguards", `{"approvers": ["ana@example.com", "ben@example.com", "olga@example.com"`+map[bool]string{true: `, "cleo@example.com"`}[cleoApproves]+`]}`)
				o.Await("the open requests to follow", func() bool {
					return len(o.Column("SELECT calls.id FROM calls, workspaces WHERE state = 'approving' AND considered < access_version")) == 0
				})
			default:
				var clicks sync.WaitGroup
				for range 4 {
					action, who := "approve", everyone[random.IntN(len(everyone))]
					if random.IntN(3) == 0 {
						action, who = "confirm", o.Ana
					}
					if card, found := pick(action); found {
						if key := action + version(card.Text); who != o.Cleo || cleoApproves {
							words[key] = append(words[key], who)
						}
						clicks.Go(func() { who.Click(card, action) })
					}
				}
				if clicks.Wait(); roll == 7 && restarts < 2 {
					restarts++
					o.Restart()
				}
			}
			o.Settle()
			for _, post := range o.Slack.Posts(func(slackfake.Post) bool { return true }) {
				if len(post.Buttons) > 0 && !slices.ContainsFunc(seen, func(p slackfake.Post) bool { return p.TS == post.TS && p.Text == post.Text }) {
					seen = append(seen, post)
				}
			}
			for _, call := range server.Calls()[before:] {
				ran := version(string(call.Arguments))
				approvers := slices.DeleteFunc([]*harness.Person{o.Ben, o.Cleo, admin}, func(p *harness.Person) bool {
					return !slices.Contains(words["approve"+ran], p) || p == o.Cleo && !cleoApproves
				})
				require.False(t, dead[ran], "%s ran after it was edited or had expired", ran)
				require.NotEmpty(t, words["confirm"+ran], "%s ran unconfirmed", ran)
				require.GreaterOrEqual(t, len(approvers), 2, "%s ran unapproved", ran)
			}
		}
		runs := map[string]int{}
		for _, call := range server.Calls() {
			request, _, _ := strings.Cut(version(string(call.Arguments)), "v")
			runs[request]++
			assert.Equal(t, 1, runs[request], request)
		}
		assert.GreaterOrEqual(t, len(runs), 3, "the seed must let some run")
		assert.NotEmpty(t, dead)
		assert.Positive(t, restarts)
		o.Run("audit", "verify")
	}, harness.ShortLeases, "ERRAND_RATE_LIMIT=0")
}
