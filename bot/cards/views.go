package cards

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/bot/message"
	"errand/integrations/access"
	"errand/integrations/conditions"
	"errand/integrations/effects"
	"errand/integrations/kind"
	"errand/models"
)

// viewer shows arguments as the parts of a mail or a meeting. It only relabels, reorders and
// rewords them: whatever is no part of the view, or has a shape that it does not know, is listed as it is.
type viewer struct {
	reader *access.View
	call   *models.Call
	shown  *models.CardEffect
	given  gjson.Result
}

func newViewer(reader *access.View, call *models.Call, shown *models.CardEffect) viewer {
	return viewer{reader, call, shown, gjson.Parse(call.Arguments)}
}

func (v viewer) pathOf(part string) string { return cmp.Or(v.shown.Fields[part], part) }

func (v viewer) label(part string) string {
	return v.reader.Lang().T("effects.part." + string(v.shown.View) + "." + part)
}

var pathWord = regexp.MustCompile(`\w+`)

// name puts the path of a field of Errand's own tools into the reader's words.
func (v viewer) name(path string) string {
	if !v.shown.Own {
		return path
	}
	return pathWord.ReplaceAllStringFunc(path, func(word string) string {
		if name := v.reader.Lang().T("suite.field." + word); name != "suite.field."+word {
			return name
		}
		return word
	})
}

func hasRecipients(part string) bool {
	return slices.Contains([]string{"to", "cc", "bcc", "attendees"}, part)
}

func (v viewer) arguments() (s sheet) {
	var rest []row
	for _, field := range Fields(v.call) {
		r := row{Field: field, path: field.Label}
		r.Label = v.name(r.path)
		rest = append(rest, r)
	}
	for _, part := range effects.Parts[v.shown.View] {
		path := v.pathOf(part)
		if hasRecipients(part) {
			s.outsiders = append(s.outsiders, v.outsiders(path)...)
		}
		var own, others []row
		for _, r := range rest {
			if lies(r.path, path) {
				own = append(own, r)
			} else {
				others = append(others, r)
			}
		}
		if rest = others; own == nil {
			continue
		}
		value := v.given.Get(path)
		for at := range own {
			own[at].Label = v.label(part) + v.name(strings.TrimPrefix(own[at].path, path))
		}
		switch {
		case hasRecipients(part):
			own = v.recipients(own, part, value)
		case part == "attachments":
			own = v.attachments(own, path, value)
		case part == "start" || part == "end":
			v.retime(&own[0].Field, value)
		}
		s.rows = append(s.rows, own...)
	}
	s.rows = append(s.rows, rest...)
	return s
}

// stored draws a record's field like the argument of its name.
func (v viewer) stored(field models.RecordField) message.Field {
	value := gjson.Parse(field.Value)
	drawn := message.Field{Label: v.name(field.Path), Value: spell(value)}
	if v.shown.Own && (field.Path == "date" || field.Path == "modified") {
		v.retime(&drawn, value)
		drawn.Hint = "" // it is not sent
	}
	for _, part := range effects.Parts[v.shown.View] {
		if v.pathOf(part) != field.Path {
			continue
		}
		if drawn.Label = v.label(part); part == "start" || part == "end" {
			v.retime(&drawn, value)
		} else if entries := value.Array(); hasRecipients(part) || part == "from" {
			if allTexts(entries) {
				drawn.Value = listed(entries)
			}
			if slices.ContainsFunc(entries, v.isOutside) {
				drawn.Hint = v.reader.Lang().T("effects.some_outside")
			}
		}
	}
	return drawn
}

func (v viewer) isOutside(recipient gjson.Result) bool {
	return conditions.HasOutsider(recipient.Value(), v.shown.Domains)
}

// outsiders also looks under the name in another letter case, as many servers take either.
func (v viewer) outsiders(path string) (found []string) {
	entries := v.given.Get(path).Array()
	for key, value := range v.given.ForEach {
		if key.Str != path && strings.EqualFold(key.Str, path) {
			entries = append(entries, value.Array()...)
		}
	}
	for _, entry := range entries {
		if v.isOutside(entry) {
			found = append(found, spell(entry))
		}
	}
	return found
}

// recipients lists those outside the organization on a line of their own.
func (v viewer) recipients(plain []row, part string, value gjson.Result) (rows []row) {
	var inside, outside []gjson.Result
	for _, entry := range value.Array() {
		if v.isOutside(entry) {
			outside = append(outside, entry)
		} else {
			inside = append(inside, entry)
		}
	}
	if !allTexts(value.Array()) || slices.ContainsFunc(plain, func(r row) bool { return r.Hint != "" }) {
		return plain
	}
	if outside != nil {
		rows = append(rows, row{Field: message.Field{Label: v.label(part), Value: listed(outside), Hint: v.reader.Lang().T("effects.outside")}, path: v.pathOf(part)})
	}
	if inside != nil {
		rows = append(rows, row{Field: message.Field{Label: v.label(part), Value: listed(inside)}, path: v.pathOf(part)})
	}
	return rows
}

func allTexts(entries []gjson.Result) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry gjson.Result) bool { return entry.Type != gjson.String })
}

// listed quotes an entry that could pass for two.
func listed(entries []gjson.Result) string {
	var texts []string
	for _, entry := range entries {
		if len(entries) > 1 && strings.ContainsAny(entry.Str, ",\n\"") {
			texts = append(texts, entry.Raw)
		} else {
			texts = append(texts, spell(entry))
		}
	}
	return strings.Join(texts, ", ")
}

// attachments gives each file one line, with the name that it is sent under and the file that it is.
func (v viewer) attachments(plain []row, path string, value gjson.Result) (rows []row) {
	for at, entry := range value.Array() {
		members := entry.Map()
		file := slices.IndexFunc(v.call.Shown.Files, func(f models.PassedFile) bool { return f.Handle == members["content"].Str })
		if !value.IsArray() || file < 0 || !slices.Equal(slices.Sorted(maps.Keys(members)), []string{"content", "name"}) {
			return plain
		}
		label := v.reader.Lang().T("effects.attachment", "Number", strconv.Itoa(at+1))
		rows = append(rows, row{Field: message.Field{Label: label, Value: spell(members["name"]), Hint: v.call.Shown.Files[file].Label}, path: path})
	}
	if rows == nil {
		return plain
	}
	return rows
}

var (
	// zoneArgument finds a key that says in which zone a tool's times are meant.
	zoneArgument = regexp.MustCompile(`(?i)"[^"]*(zone|\btz)":`)
	withOffset   = regexp.MustCompile(`(?i):\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`)
)

// retime writes a time in the reader's zone, with what is sent beside it. It leaves one whose zone is in doubt.
func (v viewer) retime(field *message.Field, value gjson.Result) {
	zone := (&models.Person{Timezone: v.shown.Zone}).Zone(v.reader.Workspace)
	at, isDate, err := kind.ParseTime(value.Str, zone)
	switch lang := v.reader.Lang(); {
	case err != nil:
	case isDate:
		field.Value, field.Hint = lang.T("effects.all_day", "Date", at.Format(lang.T("effects.date_format"))), value.Str
	case withOffset.MatchString(strings.TrimSpace(value.Str)) || !zoneArgument.MatchString(v.call.Arguments):
		field.Value, field.Hint = v.reader.Clock(models.Time(at.UnixMicro())), value.Str
	}
}
