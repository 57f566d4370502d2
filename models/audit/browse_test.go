package audit_test

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/models"
	"errand/models/audit"
	"errand/models/seal"
)

func withEvents(t *testing.T, events []models.AuditEvent, test func(*testing.T, models.Scope)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		var rows []*models.AuditEvent
		for _, event := range events {
			rows = append(rows, &event)
		}
		require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error { return models.Insert(tx, rows...) }))
		test(t, store.Read(t.Context(), store.Home))
	})
}

func reader(email string, role models.Role) models.Actor {
	return models.Actor{Person: &models.Person{Email: email, Role: role, Active: true}}
}

func details(events []*models.AuditEvent) (all string) {
	for _, event := range events {
		all += event.Detail
	}
	return all
}

func TestPeopleSeeTheirOwnRecordsAndAdminsAll(t *testing.T) {
	admin, ana, ben := reader("olga", models.Admin), reader("ana", models.Member), reader("ben", models.Builder)
	asked, clicked := models.NewID(), models.NewID()
	withEvents(t, []models.AuditEvent{
		{Row: models.Row{ID: asked}, Detail: "1", Person: "ana", IntegrationID: "desk", Tool: "desk_close", CallID: "c", Outcome: "waiting", Arguments: `{"text":"Übel 100%"}`},
		{Row: models.Row{ID: clicked}, Detail: "2", Person: "ben", IntegrationID: "desk", Tool: "desk_close", CallID: "c", Outcome: "refused"},
		{Detail: "3", Person: "ana", IntegrationID: "desk", Tool: "desk_close", CallID: "c", Outcome: "done"},
		{Detail: "4", Person: "ana", IntegrationID: "wiki", Tool: "wiki_find", CallID: "d", Outcome: "done"},
	}, func(t *testing.T, scope models.Scope) {
		for _, c := range []struct {
			reader models.Actor
			filter audit.Filter
			want   string
		}{
			{admin, audit.Filter{}, "4321"},
			{admin, audit.Filter{Person: "ana", Integration: "desk"}, "31"},
			{admin, audit.Filter{Tool: "desk_close", Outcome: "refused"}, "2"},
			{admin, audit.Filter{Search: "übel DESK"}, "1"},
			{admin, audit.Filter{Search: "%"}, "1"},
			{admin, audit.Filter{Since: time.Now().Add(time.Hour)}, ""},
			{admin, audit.Filter{Until: time.Now().Add(-time.Hour)}, ""},
			{ana, audit.Filter{}, "431"},
			{ben, audit.Filter{Person: "ana", Integration: "desk"}, "2"},
			{ben, audit.Filter{Search: "übel"}, ""},
		} {
			page, err := audit.Browse(scope, c.filter.For(c.reader), "")
			require.NoError(t, err)
			assert.Equal(t, c.want, details(page.Events), "%s: %+v", c.reader.Person.Email, c.filter)
		}
		story := func(reader models.Actor, id models.ID) string {
			events, err := audit.Story(scope, reader, id)
			require.NoError(t, err)
			return details(events)
		}
		assert.Equal(t, []string{"123", "13", "2"}, []string{story(admin, clicked), story(ana, asked), story(ben, clicked)})
		_, err := audit.Story(scope, ben, asked)
		assert.ErrorIs(t, err, models.ErrNotFound)
	})
}

func TestBrowsingFindsEachRecordOnceAcrossPagesAndStretches(t *testing.T) {
	const matches = 2*models.PageSize + 2
	events := make([]models.AuditEvent, 10_200)
	for at := range events {
		if at < matches/2 || at >= len(events)-matches/2 {
			events[at].Detail = "needle"
		}
	}
	withEvents(t, events, func(t *testing.T, scope models.Scope) {
		var found []models.ID
		for before, more := models.ID(""), true; more; more = before != "" {
			page, err := audit.Browse(scope, audit.Filter{Search: "needle"}, before)
			require.NoError(t, err)
			for _, event := range page.Events {
				found = append(found, event.ID)
			}
			before = page.Next
		}
		assert.Len(t, found, matches)
		assert.IsDecreasing(t, found)
	})
}

func TestBrowsingFindsWhatTheExportHolds(t *testing.T) {
	at := func(n int) time.Time { return time.Unix(int64(1e9+n), 0) }
	var events []models.AuditEvent
	for n := range 3000 {
		events = append(events, models.AuditEvent{
			Row:    models.Row{ID: models.IDAt(at(n)), CreatedAt: models.Time(at(n).UnixMicro())},
			Person: "p" + strconv.Itoa(n%2), Tool: "t" + strconv.Itoa(n%7), IntegrationID: models.ID("i" + strconv.Itoa(n%5)),
			Outcome: []string{"done", "done", "failed"}[n%3], Detail: strconv.Itoa(n),
		})
	}
	withEvents(t, events, func(t *testing.T, scope models.Scope) {
		const slow = "p t p t p t p 99" // so many words that a page looks through only a part
		for _, filter := range []audit.Filter{
			{Tool: "t3"}, {Outcome: "failed", Integration: "i2"}, {Outcome: "done", Integration: "i2"}, {Person: "p1", Tool: "t0", Outcome: "done"},
			{Since: at(100), Until: at(300)}, {Person: "p0", Since: at(100), Until: at(300)}, {Search: slow}, {Person: "p1", Search: slow},
		} {
			var want, got []string
			for record, err := range audit.Records(scope, filter) {
				require.NoError(t, err)
				want = append([]string{record.Detail}, want...)
			}
			endedEarly := false
			for before, more := models.ID(""), true; more; more = before != "" {
				page, err := audit.Browse(scope, filter, before)
				require.NoError(t, err)
				for _, event := range page.Events {
					got = append(got, event.Detail)
				}
				before, endedEarly = page.Next, endedEarly || page.Searched != 0
			}
			require.NotEmpty(t, want)
			assert.Equal(t, want, got, "%+v", filter)
			assert.Equal(t, filter.Search == slow, endedEarly, "%+v", filter)
		}
	})
}

func TestFormulasStayTextInTheCSV(t *testing.T) {
	events, want := []models.AuditEvent{{Person: "ben", Detail: "not hers"}}, []string{"detail"}
	for typed, written := range map[string]string{"=1+1": "'=1+1", "  +1": "'  +1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", "a=\"b\",\nü": "a=\"b\",\nü", "": ""} {
		events, want = append(events, models.AuditEvent{Person: "ana", Tool: typed, Detail: typed}), append(want, written)
	}
	withEvents(t, events, func(t *testing.T, scope models.Scope) {
		var out strings.Builder
		require.NoError(t, audit.WriteCSV(&out, scope, audit.Filter{}.For(reader("ana", models.Member))))
		text, marked := strings.CutPrefix(out.String(), "\uFEFF")
		assert.True(t, marked, "Excel needs the mark")
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, len(want))
		for at := 1; at < len(rows); at++ {
			assert.Equal(t, []string{want[at], want[at]}, []string{rows[at][6], rows[at][11]})
		}
	})
}
