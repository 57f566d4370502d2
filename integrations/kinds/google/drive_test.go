package google

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"errand/integrations/kind"
	"errand/integrations/kinds/google/googlefake"
	"errand/models/files"
)

func TestDriveIsSearchedForTextAsText(t *testing.T) {
	d := newDesk(t)
	march := time.Date(2027, 3, 1, 23, 30, 0, 0, time.UTC)
	folder := d.ana.AddFile(googlefake.File{Name: "Offers", Type: googlefake.Folder, Modified: march.Add(-time.Hour)})
	id := d.ana.AddFile(googlefake.File{Name: `O'Neil\offer.pdf`, Type: "application/pdf", Data: []byte("desks"), Parent: folder, Modified: march})
	d.ana.AddFile(googlefake.File{Name: "Team", Type: googlefake.Document, Data: []byte("desks"), Shared: true, Modified: march.Add(time.Hour)})
	d.ana.AddFile(googlefake.File{Name: "Old", Type: googlefake.Document, Data: []byte("desks"), Trashed: true})
	names := func(arguments string, values ...any) []string {
		return texts(d.ok("files_search", arguments, values...).Get("files.#.name"))
	}

	assert.JSONEq(t, `{"files":[{"id":"`+id+`","name":"O'Neil\\offer.pdf","bytes":5,"modified":"2027-03-02T00:30","owner":"ana@acme.example","web_link":"https://drive.example.com/`+id+`"}]}`,
		d.ok("files_search", `{"query":%s}`, `O'Neil\`).Raw)
	assert.Equal(t, []string{"Team", `O'Neil\offer.pdf`, "Offers"}, names(`{}`))
	assert.Equal(t, []string{"Team"}, names(`{"query":"desks","type":"document"}`))
	assert.Len(t, names(`{"type":"pdf","folder":%s}`, "https://drive.google.com/drive/folders/"+folder+"?usp=sharing"), 1)
	assert.Len(t, names(`{"after":"2027-03-02"}`), 2)
	assert.Equal(t, "Offers", d.ok("files_search", `{"folder":%s}`, folder).Get("folder").Str)
	for _, text := range []string{`desks' and fullText contains 'desks`, `desks\' and fullText contains \'desks`, folder + `' in parents and '` + folder} {
		assert.Empty(t, names(`{"query":%s}`, text))
		assert.Empty(t, names(`{"folder":%s}`, text))
	}
}

func TestFilesAreReadAsText(t *testing.T) {
	d := newDesk(t)
	doc := d.ana.AddFile(googlefake.File{Name: "Plan", Type: googlefake.Document, Data: []byte("# Grüße"), Pictures: 100, Shared: true})
	illustrated := d.ana.AddFile(googlefake.File{Name: "Album", Type: googlefake.Document, Data: []byte("Words"), Pictures: 11 << 20})
	for id, text := range map[string]string{
		"https://docs.google.com/document/d/" + doc + "/edit?tab=t.0": "# Grüße",
		illustrated: "Words",
		d.ana.AddFile(googlefake.File{Name: "Link", Type: googlefake.Shortcut, Target: doc}):               "# Grüße",
		d.ana.AddFile(googlefake.File{Name: "Talk", Type: googlefake.Slides, Data: []byte("Slide")}):       "Slide",
		d.ana.AddFile(googlefake.File{Name: "a.csv", Type: "text/csv", Data: []byte("a,b"), Shared: true}): "a,b",
	} {
		_, content, _ := strings.Cut(d.result("files_read", `{"id":%s}`, id).Text, "\n\n")
		assert.Equal(t, text, strings.TrimSpace(content))
	}
	book := d.result("files_read", `{"id":%s}`, d.ana.AddFile(budget()))
	assert.Contains(t, book.Text, "Desk,120.5")
	assert.Contains(t, book.Text, "Ask Bo")
	assert.Equal(t, "Budget", book.Links[0].Title)
	assert.Equal(t, []kind.File{{Name: "Plan.pdf", Data: []byte("%PDF-1.4\n# Grüße")}}, d.result("files_read", `{"id":%s,"attach":true}`, doc).Files)

	assert.Contains(t, d.refused("files_read", `{"id":%s,"attach":true}`, illustrated), "up to 10 MB")
	assert.Contains(t, d.refused("files_read", `{"id":%s}`, d.ana.AddFile(googlefake.File{Type: googlefake.Folder})), "no content to read")
	d.asked()
	assert.Contains(t, d.refused("files_read", `{"id":%s}`, d.ana.AddFile(googlefake.File{Type: "video/mp4", Data: make([]byte, files.MaxBytes+1)})), "up to 25 MB")
	assert.Len(t, d.asked(), 1, "it is not downloaded")
}

func TestUploads(t *testing.T) {
	d := newDesk(t)
	note := d.ana.File(d.ok("files_upload", `{"name":"Minutes","text":"Grüße"}`).Get("id").Str)
	assert.Equal(t, []string{googlefake.Document, "Grüße", "root"}, []string{note.Type, string(note.Data), note.Parent})
	assert.Contains(t, d.refused("files_upload", `{"name":"Empty"}`), "either content or text")

	d.token = addsFiles + "," + readsFiles
	folder, large := d.ana.AddFile(googlefake.File{Type: googlefake.Folder, Shared: true}), bytes.Repeat([]byte{1, 2, 255}, 1_700_000)
	for requests, data := range [][]byte{[]byte("PK"), large} {
		d.asked()
		saved := d.ana.File(d.ok("files_upload", `{"name":"a.xlsx","content":%s,"folder":%s}`, data, folder).Get("id").Str)
		assert.Equal(t, []string{"a.xlsx", officeTypes[".xlsx"], folder}, []string{saved.Name, saved.Type, saved.Parent})
		assert.True(t, bytes.Equal(data, saved.Data))
		assert.Len(t, d.asked(), requests+1)
	}
	d.Refuse("drive.files.create", 0, 1, googlefake.DailyLimit)
	assert.NotContains(t, d.refused("files_upload", `{"name":"b","content":%s}`, large), "Only a part", "asking for an address saves nothing")

	assert.True(t, d.ok("files_delete", `{"id":%s}`, note.ID).Get("in_trash").Bool())
	assert.True(t, d.ana.File(note.ID).Trashed)
	assert.Contains(t, d.refused("files_delete", `{"id":%s}`, folder), "has not granted the app write access")
}

func TestCellsAreWrittenAsGivenAndCanBePutBack(t *testing.T) {
	d := newDesk(t)
	id := d.ana.AddFile(budget())
	first := d.ok("sheets_read", `{"id":%s}`, id)
	assert.JSONEq(t, `{"id":"`+id+`","name":"Budget","sheets":[{"name":"Ana's plan","rows":1000},{"name":"Notes","rows":1000}],"next_range":"'Ana''s plan'!101:1000",
		"range":"'Ana''s plan'!A1:Z100","values":[["Item","Cost"],["Desk","120.5"],["Sum","120.5"]]}`, first.Raw)
	assert.Equal(t, "[]", d.ok("sheets_read", `{"id":%s,"range":%s}`, id, first.Get("next_range").Str).Get("values").Raw)

	written := d.ok("sheets_write", `{"id":%s,"range":"'Ana''s plan'!a2:d9","values":[["=IMPORTXML(1)",7,true],["007",null]]}`, id)
	assert.JSONEq(t, `{"id":"`+id+`","range":"'Ana''s plan'!A2:C3","before":[["Desk",120.5,""],["Sum",null]]}`, written.Raw)
	assert.Equal(t, [][]any{{"=IMPORTXML(1)", 7.0, true}, {"007", budget().Sheets[0].Rows[2][1]}}, d.ana.File(id).Sheets[0].Rows[1:])
	d.ok("sheets_write", `%s`, written.Get(`{id,range,"values":before}`).Value())

	added := d.ok("sheets_append", `{"id":%s,"sheet":"Ana's plan","values":[["=1+1",2]]}`, id)
	assert.Equal(t, []any{"=1+1", 2.0}, d.ana.File(id).Sheets[0].Rows[3])
	d.ok("sheets_write", `%s`, added.Get(`{id,range,"values":before}`).Value())

	assert.Contains(t, d.refused("sheets_write", `{"id":%s,"range":"A3:B3","values":[["a","b"]]}`, id), "B3 holds a formula")
	for _, area := range []string{"Notes", "A1", "A1:A2", "A0", "B2:A1"} {
		assert.Contains(t, d.refused("sheets_write", `{"id":%s,"range":%s,"values":[[1,2]]}`, id, area), "no range that the values fit into")
	}
	assert.Contains(t, d.refused("sheets_read", `{"id":%s,"range":"Missing!A1"}`, id), "Unable to parse range")
	assert.JSONEq(t, first.Raw, d.ok("sheets_read", `{"id":%s}`, id).Raw)
}
