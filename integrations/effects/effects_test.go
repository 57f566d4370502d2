package effects

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/models"
	"errand/models/yamlfile"
)

func TestFill(t *testing.T) {
	with := Values{
		Arguments: gjson.Parse(`{"id":9007199254740993,"title":"\",\"x\":\"{before.key}","place":"Roof","tags":["a"],"count":1}`),
		Result:    gjson.Parse(`{"made":{"ids":["E-1"]}}`),
		Record:    gjson.Parse(`{"title":"Old","owner":null,"key":"secret"}`),
	}
	for template, want := range map[yamlfile.JSON]string{
		``: `{}`,
		`{"id":"{args.id}","all":true,"of":["{result.made.ids.0}"]}`:     `{"id":9007199254740993,"all":true,"of":["E-1"]}`,
		`{"q":"#{args.id} {args.title}"}`:                                `{"q":"#9007199254740993 \",\"x\":\"{before.key}"}`,
		`{"a":"{args.box?}","b":"{before.owner?}","c":"{before.owner}"}`: `{"c":null}`,
		`{"title":"{changed.title}","key":"{changed.key}"}`:              `{"title":"Old"}`,
		`{"place":"{changed.place?}","tags":"{changed.tags?}"}`:          `{"place":"","tags":[]}`,
		`{"id":"{result.id}"}`:                                           "",
		`{"q":"in {args.box}"}`:                                          "",
		`{"place":"{changed.place}"}`:                                    "",
		`{"count":"{changed.count?}"}`:                                   "",
	} {
		filled, err := Fill(template, with)
		assert.Equal(t, want, string(filled), template)
		assert.Equal(t, want == "", err != nil, template)
	}
}

func TestCheckNamesTheKeyAtFault(t *testing.T) {
	read := func(arguments yamlfile.JSON) *models.RecordRead {
		return &models.RecordRead{Tool: "get", Arguments: arguments}
	}
	for _, c := range []struct {
		key    string
		effect models.Effect
	}{
		{"view", models.Effect{View: "letter"}},
		{"fields", models.Effect{View: models.AsMail, Fields: map[string]string{"start": "from"}}},
		{"after", models.Effect{After: `{"status":"{result.status}"}`}},
		{"before.tool", models.Effect{Before: &models.RecordRead{}}},
		{"before.arguments", models.Effect{Before: read(`[1]`)}},
		{"before.arguments", models.Effect{Before: read(`{"id":"{arg.id}"}`)}},
		{"before.arguments", models.Effect{Before: read(`{"id":"{args.@this}"}`)}},
		{"before.arguments", models.Effect{Before: read(yamlfile.JSON(`{"id":"` + strings.Repeat("x", largest) + `"}`))}},
		{"before.path", models.Effect{Before: &models.RecordRead{Tool: "get", Path: "a.#.b"}}},
		{"undo.arguments", models.Effect{Undo: &models.Inverse{Tool: "set", Arguments: `{"status":"{before.status}"}`}}},
		{"undo.minutes", models.Effect{Undo: &models.Inverse{Tool: "set", Minutes: mostMinutes + 1}}},
	} {
		fault, _ := errors.AsType[Fault](Check(c.effect))
		assert.Equal(t, c.key, fault.Key, c.effect)
	}
}

func TestCompare(t *testing.T) {
	arguments := gjson.Parse(`{"id":"t-1","title":"Same","fields":{"due":2,"size":"L"},"note":"x"}`)
	e := models.Effect{Before: &models.RecordRead{Arguments: `{"id":"{args.id}"}`}}
	record := RecordIn(e.Before, "Link: <next>\n[1 file]\n"+`{"id":"T-1","title":"Same","empty":"","owner":"Ana","state":"open","fields":{"due":1,"size":"L"}}`+"\nThat is all.")
	assert.Equal(t, &models.Record{
		Before: []models.RecordField{{Path: "fields.due", Value: "1"}}, Context: []models.RecordField{{Path: "owner", Value: `"Ana"`}, {Path: "state", Value: `"open"`}},
	}, Compare(e, arguments, record))

	e.After, e.Before.Show = `{"state":"closed","owner":"{args.owner?}"}`, []string{"title", "state", "lacking"}
	assert.Equal(t, &models.Record{Before: []models.RecordField{{Path: "state", Value: `"open"`}}, Context: []models.RecordField{{Path: "title", Value: `"Same"`}}}, Compare(e, arguments, record))
	assert.Equal(t, []models.RecordField{{Value: `"Open, by Ana"`}}, Compare(e, arguments, RecordIn(e.Before, "Open, by Ana\n")).Context)

	guests := `[` + strings.Repeat(`"colleague@example.com",`, 30) + `"last@example.com"]`
	assert.Equal(t, guests, Compare(e, arguments, gjson.Parse(`{"title":`+guests+`}`)).Context[0].Value, "a list stays whole")
}

func TestRenamedLeavesTheOriginal(t *testing.T) {
	all := map[string]models.Effect{"set": {Before: &models.RecordRead{Tool: "get"}, Undo: &models.Inverse{Tool: "set"}}}
	require.Equal(t, map[string]models.Effect{"put": {Before: &models.RecordRead{Tool: "read"}, Undo: &models.Inverse{Tool: "put"}}}, Renamed(Renamed(all, "set", "put"), "get", "read"))
	assert.Equal(t, "set", all["set"].Undo.Tool)
}
