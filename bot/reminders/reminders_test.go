package reminders_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/outbox"
	"errand/bot/reminders"
	"errand/bot/slack"
	"errand/bot/slack/slackfake"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/assignments"
	"errand/integrations/catalog"
	"errand/models"
	"errand/models/people"
	"errand/models/work"
)

// office has a helpdesk that is assigned to the group support, and a clock that the test sets.
type office struct {
	*reminders.Reminders
	t      testing.TB
	folder string
	slack  *slackfake.Server
	work   *work.Group
	desk   *models.Integration
	group  *models.Group
}

func newOffice(t testing.TB) *office {
	o := &office{t: t, folder: t.TempDir(), slack: slackfake.Start(t)}
	o.start()
	t.Cleanup(o.stop)
	o.write(func(tx *models.Tx) (err error) {
		admin, _, err := people.Put(tx, "olga@example.com", func(p *models.Person) { p.Role = models.Admin })
		require.NoError(t, err)
		o.group, _, err = people.EnsureGroup(tx, "support")
		require.NoError(t, err)
		o.desk, _, err = catalog.Put(tx, "desk", nil, func(i *models.Integration) {
			i.OwnerID, i.Connection = admin.ID, models.Connection{URL: "https://desk.example/mcp", Auth: models.Auth{Type: models.TokenAuth, Header: "X-Key"}}
		})
		require.NoError(t, err)
		_, _, err = assignments.Assign(tx, o.desk, nil, []access.Audience{{ID: o.group.ID}})
		return err
	})
	return o
}

func (o *office) start() {
	store, err := models.Open(o.t.Context(), models.Options{Folder: o.folder})
	require.NoError(o.t, err)
	o.work = work.NewGroup()
	posts := outbox.New(store, o.work)
	posts.Surfaces.Add(outbox.Place{Workspace: store.Home, Name: "slack"}, slack.New(slack.Config{BotToken: slackfake.BotToken, APIURL: o.slack.URL}))
	o.Reminders = &reminders.Reminders{Courier: reminders.Courier{Store: store, Directory: access.NewDirectory(store), Outbox: posts, PublicURL: func() string { return "https://errand.example" }}}
}

func (o *office) stop() { require.NoError(o.t, o.Store.Close()) }

func (o *office) write(change func(*models.Tx) error) {
	require.NoError(o.t, o.Store.Write(o.t.Context(), models.Actor{Workspace: o.Store.Home, Operator: true}, change))
}

// join adds somebody of whose time zone only Slack knows.
func (o *office) join(name, zone string) (person *models.Person, user *slackfake.User) {
	user = o.slack.AddUser(slackfake.User{Email: name + "@example.com", Timezone: zone})
	o.write(func(tx *models.Tx) (err error) {
		if person, _, err = people.Put(tx, user.Email, func(*models.Person) {}); err == nil {
			_, err = people.SetGroups(tx, person, []*models.Group{o.group})
		}
		return err
	})
	return person, user
}

// pass lets days go by, half an hour at a time, and returns when a user got a post.
func (o *office) pass(from time.Time, days int, user *slackfake.User) (times []string) {
	for now := from; now.Before(from.AddDate(0, 0, days)); now = now.Add(30 * time.Minute) {
		before := len(o.slack.Posts(slackfake.In(user.Channel)))
		require.NoError(o.t, o.Round(o.t.Context(), now))
		if <-o.work.Idle(); len(o.slack.Posts(slackfake.In(user.Channel))) > before {
			times = append(times, now.Format("Mon 2 Jan 15:04"))
		}
	}
	return times
}

// Berlin's clocks go forward on Sunday 28 March 2027. The tests' times are UTC.
var thursday = time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)

func TestRemindersKeepToWorkingHoursAcrossARestartAndAClockChange(t *testing.T) {
	o := newOffice(t)
	_, ana := o.join("ana", "Europe/Berlin")

	assert.Equal(t, []string{"Thu 25 Mar 08:00"}, o.pass(thursday, 1, ana))
	o.stop()
	o.start()
	assert.Equal(t, []string{"Mon 29 Mar 07:00", "Thu 1 Apr 07:00"}, o.pass(thursday.Add(9*time.Hour), 30, ana), "day 2 is a Saturday")
	assert.Len(t, o.slack.Posts(slackfake.WithButton("connect")), 1, "only the newest has buttons")
}

func TestDaysMissedWhileDownMakeOneReminder(t *testing.T) {
	o := newOffice(t)
	_, ana := o.join("ana", "UTC")
	o.pass(thursday, 1, ana)
	assert.Len(t, o.pass(thursday.AddDate(0, 0, 14), 14, ana), 1)
}

func TestRemindersStopOnConnectingAndReachThoseWhoJoinLater(t *testing.T) {
	o := newOffice(t)
	person, ana := o.join("ana", "UTC")
	o.pass(thursday, 1, ana)
	o.write(func(tx *models.Tx) error {
		_, _, err := accounts.Put(tx, o.desk, accounts.Name{Owner: person}, accounts.Credentials{Secret: "key"}, nil)
		return err
	})
	assert.Empty(t, o.pass(thursday.AddDate(0, 0, 1), 13, ana))

	_, ben := o.join("ben", "Asia/Kolkata")
	assert.Equal(t, []string{"Thu 8 Apr 03:30"}, o.pass(thursday.AddDate(0, 0, 14), 1, ben))
}

func TestACrowdIsRemindedAFewAtATimeAndAThrottleLosesNobody(t *testing.T) {
	o, noon := newOffice(t), thursday.Add(12*time.Hour)
	for n := range 25 {
		o.join(fmt.Sprint("p", n), "UTC")
	}
	o.slack.Throttle("users.lookupByEmail", time.Second)
	for round, want := range []int{0, 10, 20, 25, 25} {
		require.NoError(t, o.Round(t.Context(), noon.Add(time.Duration(round)*time.Minute)))
		<-o.work.Idle()
		assert.Len(t, o.slack.Posts(), want)
	}
}

func BenchmarkRoundWith5000People(b *testing.B) {
	o, now := newOffice(b), thursday.Add(12*time.Hour)
	for n := range 5000 {
		o.join(fmt.Sprint("p", n), "UTC")
	}
	for b.Loop() {
		now = now.Add(time.Second)
		require.NoError(b, o.Round(b.Context(), now))
	}
	<-o.work.Idle()
}
