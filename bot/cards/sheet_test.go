package cards

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"errand/bot/message"
	"errand/locales"
	"errand/models"
)

func lines(fields []message.Field) (all []string) {
	for _, field := range fields {
		all = append(all, strings.TrimSuffix(field.Label+": "+field.Value+" | "+field.Hint, " | "))
	}
	return all
}

func TestViews(t *testing.T) {
	_, reader := newReader(t, "", locales.English) // in Berlin
	view := func(shown models.CardEffect, arguments string) sheet {
		call := waiting(arguments)
		shown.Zone, shown.Domains = "America/New_York", []string{"example.com"}
		call.Effect, call.Shown.Files = &shown, []models.PassedFile{{Handle: "h1", Label: "scan.pdf, 2 KB"}}
		return sheetOf(reader, call)
	}

	mail := view(models.CardEffect{View: models.AsMail, Fields: map[string]string{"body": "text"}}, `{"urgent":true,"text":"Hi","subject":"Plan","CC":"x@case.test",`+
		`"to":["ben@example.com","eve@example.com.evil.test","a@example.com, b@two.test"],"bcc":[{"address":"o@object.test"}],"attachments":[{"name":"offer.pdf","content":"h1"}]}`)
	assert.Equal(t, []string{
		`To: eve@example.com.evil.test, "a@example.com, b@two.test" | outside your organization`, "To: ben@example.com", "Bcc[1].address: o@object.test",
		"Subject: Plan", "Text: Hi", "Attachment 1: offer.pdf | scan.pdf, 2 KB", "urgent: true", "CC: x@case.test",
	}, lines(mail.all()))
	assert.Equal(t, []string{"eve@example.com.evil.test", "a@example.com, b@two.test", "x@case.test", `{"address":"o@object.test"}`}, mail.outsiders)

	record := &models.Record{
		Before:  []models.RecordField{{Path: "start", Value: `"2027-01-05T08:00"`}, {Path: "state", Value: `"open"`}},
		Context: []models.RecordField{{Path: "attendees", Value: `["eve@evil.test"]`}},
	}
	assert.Equal(t, []string{
		"Guests (on record): eve@evil.test | includes somebody outside your organization",
		"Start (before): Tue 5 Jan 2027, 14:00 CET | 2027-01-05T08:00", "Start (after): Tue 5 Jan 2027, 15:00 CET | 2027-01-05T09:00",
		"End: Tue 5 Jan 2027, 16:00 CET | 2027-01-05T15:00:00Z", `"state (before)": forged`, "state (before): open", "state (after): moved",
	}, lines(view(models.CardEffect{View: models.AsMeeting, Record: record, After: []models.RecordField{{Path: "state", Value: `"moved"`}}},
		`{"start":"2027-01-05T09:00","end":"2027-01-05T15:00:00Z","state (before)":"forged"}`).all()))

	assert.Equal(t, []string{"Start: 2027-01-05T09:00", "End: Wed 6 Jan 2027, all day | 2027-01-06", "timeZone: Asia/Tokyo"},
		lines(view(models.CardEffect{View: models.AsMeeting}, `{"start":"2027-01-05T09:00","end":"2027-01-06","timeZone":"Asia/Tokyo"}`).all()))
}

func TestErrandsOwnToolsAreShownInTheReadersWords(t *testing.T) {
	_, reader := newReader(t, "", locales.German)
	call := waiting(`{"attachments":[{"text":"x"}],"quote":true,"later":1}`)
	call.Effect = &models.CardEffect{Own: true, View: models.AsMail, Zone: "UTC", Record: &models.Record{Context: []models.RecordField{{Path: "date", Value: `"2027-01-05T08:00"`}}}}
	assert.Equal(t, []string{"Datum (gespeichert): 05.01.2027, 09:00 CET", "Anhänge[1].Text: x", "Mit dem ganzen früheren Verlauf: true", "later: 1"}, lines(sheetOf(reader, call).all()))
}

func TestAViewAndARecordHideNoArgument(t *testing.T) {
	_, reader := newReader(t, "", locales.English)
	rapid.Check(t, func(t *rapid.T) {
		var leaves []string
		values := map[string]any{}
		for _, key := range rapid.SliceOfDistinct(rapid.SampledFrom(strings.Fields("to cc To subject body attachments start attendees other")), rapid.ID).Draw(t, "keys") {
			values[key] = drawValue(t, 2, &leaves)
		}
		arguments, err := json.Marshal(values)
		require.NoError(t, err)
		call := waiting(string(arguments))
		call.Effect = &models.CardEffect{View: rapid.SampledFrom([]models.CardView{models.AsMail, models.AsMeeting}).Draw(t, "view")}
		alone, _ := sheetOf(reader, call).fit()
		call.Effect.Record = &models.Record{}
		for at := range rapid.IntRange(0, 25).Draw(t, "stored") {
			call.Effect.Record.Context = append(call.Effect.Record.Context, models.RecordField{Path: fmt.Sprint("f", at), Value: `"` + strings.Repeat("x", 200) + `"`})
		}
		s := sheetOf(reader, call)
		for _, leaf := range leaves {
			require.True(t, slices.ContainsFunc(s.all(), func(f message.Field) bool { return strings.Contains(f.Value, leaf) }), "%.20s is hidden", leaf)
		}
		fields, cut := s.fit()
		require.Subset(t, fields, alone)
		require.Equal(t, cut == 0, slices.Equal(fields, s.all()))
		require.LessOrEqual(t, len(fields), message.CardFields)
		require.LessOrEqual(t, runesOf(fields), message.CardRunes)
	})
}

func TestActionsThatShareACardShareItsRoomForRecords(t *testing.T) {
	scope, reader := newReader(t, "", locales.English)
	var calls []*models.Call
	for range sharedActions {
		call := waiting(`{"id":"T-1","state":"closed"}`)
		call.Effect = &models.CardEffect{Record: &models.Record{
			Before: []models.RecordField{{Path: "state", Value: `"open"`}}, Context: []models.RecordField{{Path: "title", Value: `"Fire"`}, {Path: "owner", Value: `"Ana"`}},
		}}
		calls = append(calls, call)
	}
	card, err := Shared(scope, reader, calls)
	require.NoError(t, err)
	for _, item := range card.Items {
		assert.Equal(t, []string{"title (on record): Fire", "id: T-1", "state (before): open", "state (after): closed"}, lines(item.Fields))
		assert.True(t, slices.ContainsFunc(item.Buttons, func(b message.Button) bool { return b.Action == message.ShowAll }))
	}
}
