// Package effects reads what editors say about an action's effect: it checks that, fills
// in the arguments of the calls that it names, and compares a record with an action. It sends nothing.
package effects

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

const (
	// UsualMinutes is how long Undo is offered by default.
	UsualMinutes = 60
	mostMinutes  = 7 * 24 * 60
	mostEffects  = 1000
	largest      = 8 << 10
	mostShown    = 8
)

// Parts are those of each view, in the order that a card shows them.
var Parts = map[models.CardView][]string{
	models.AsMail:    {"from", "to", "cc", "bcc", "subject", "body", "attachments"},
	models.AsMeeting: {"subject", "start", "end", "location", "attendees", "body"},
}

const pathPattern = `[\pL\pN_$-]+(?:\.[\pL\pN_$-]+)*`

var plainPath = regexp.MustCompile(`^` + pathPattern + `$`)

// Fault is a refusal of one of an effect's keys, such as "undo.tool".
type Fault struct {
	Key string
	error
}

func (f Fault) Unwrap() error { return f.error }

// Blame names the key that a refusal is about, if there is one.
func Blame(key string, err error) error {
	if err == nil {
		return nil
	}
	return Fault{key, err}
}

// CheckAll says why an integration's effects cannot be used. The tools need not be known yet.
func CheckAll(all map[string]models.Effect) error {
	if len(all) > mostEffects {
		return locales.E("effects.too_many", "Most", mostEffects)
	}
	for _, tool := range slices.Sorted(maps.Keys(all)) {
		if err := Check(all[tool]); err != nil {
			return locales.E("effects.of_tool", "Tool", fmt.Sprintf("%.100s", tool), "Cause", locales.Of(err))
		}
	}
	return nil
}

// Check says why an effect cannot be used. Its error is a Fault.
func Check(e models.Effect) error {
	err := cmp.Or(checkView(e), Blame("after", checkTemplate(e.After, fromArguments)))
	forUndo := []string{fromArguments, fromResult}
	if read := e.Before; read != nil {
		forUndo = append(forUndo, fromRecord, fromChanged)
		err = cmp.Or(err, Blame("before.tool", checkTool(read.Tool)), Blame("before.arguments", checkTemplate(read.Arguments, fromArguments)),
			Blame("before.show", checkPaths(read.Show...)))
		if read.Path != "" {
			err = cmp.Or(err, Blame("before.path", checkPaths(read.Path)))
		}
		if len(read.Show) > mostShown {
			err = cmp.Or(err, Blame("before.show", locales.E("effects.too_many_shown", "Most", mostShown)))
		}
	}
	if undo := e.Undo; undo != nil {
		err = cmp.Or(err, Blame("undo.tool", checkTool(undo.Tool)), Blame("undo.arguments", checkTemplate(undo.Arguments, forUndo...)), Blame("undo.unless", checkPaths(undo.Unless...)))
		if undo.Minutes < 0 || undo.Minutes > mostMinutes {
			err = cmp.Or(err, Blame("undo.minutes", locales.E("effects.bad_minutes", "Most", mostMinutes)))
		}
	}
	if encoded, _ := json.Marshal(e); err == nil && len(encoded) > largest { // it has been checked to be JSON
		return Blame("view", locales.E("effects.too_large", "Limit", largest>>10))
	}
	return err
}

func checkView(e models.Effect) error {
	parts, known := Parts[e.View]
	if !known && (e.View != "" || len(e.Fields) > 0) {
		return Blame("view", locales.E("manifest.not_a_choice", "Key", "view", "Value", fmt.Sprintf("%.100s", e.View), "Choices", "mail, meeting"))
	}
	for _, part := range slices.Sorted(maps.Keys(e.Fields)) {
		if !slices.Contains(parts, part) {
			return Blame("fields", locales.E("manifest.unknown_key", "Key", fmt.Sprintf("%.100s", part), "Known", strings.Join(parts, ", ")))
		}
		if err := checkPaths(e.Fields[part]); err != nil {
			return Blame("fields", err)
		}
	}
	return nil
}

func checkTool(name string) error {
	if name == "" {
		return locales.E("manifest.missing", "Key", "tool")
	}
	return nil
}

func checkPaths(paths ...string) error {
	for _, path := range paths {
		if !plainPath.MatchString(path) {
			return locales.E("effects.bad_path", "Value", fmt.Sprintf("%.100s", path))
		}
	}
	return nil
}

// meantAsPlaceholder also finds one that is misspelt.
var meantAsPlaceholder = regexp.MustCompile(`\{\w+\.[^{}"]*\}`)

func checkTemplate(template yamlfile.JSON, sources ...string) error {
	switch {
	case len(template) > largest:
		return locales.E("effects.too_large", "Limit", largest>>10)
	case template != "" && (!json.Valid([]byte(template)) || !gjson.Parse(string(template)).IsObject()):
		return locales.E("effects.no_object")
	}
	for _, meant := range meantAsPlaceholder.FindAllString(string(template), -1) {
		if found := placeholder.FindStringSubmatch(meant); found == nil || !slices.Contains(sources, found[1]) {
			return locales.E("effects.bad_placeholder", "Value", fmt.Sprintf("%.100s", meant), "Known", "{"+strings.Join(sources, ".…}, {")+".…}")
		}
	}
	return nil
}

// Tidy returns a copy that is spelt as it is read back from the store, without the effects that say nothing.
func Tidy(all map[string]models.Effect) (tidy map[string]models.Effect) {
	encoded, err := json.Marshal(all)
	if err != nil || json.Unmarshal(encoded, &tidy) != nil {
		return all // CheckAll says what is wrong
	}
	maps.DeleteFunc(tidy, func(_ string, e models.Effect) bool {
		return e.View == "" && e.Fields == nil && e.Before == nil && e.After == "" && e.Undo == nil
	})
	if len(tidy) == 0 {
		return nil
	}
	return tidy
}

// Renamed has effects follow a tool's new name, wherever they name it.
func Renamed(all map[string]models.Effect, from, to string) map[string]models.Effect {
	renamed := Tidy(all)
	if e, set := renamed[from]; set {
		delete(renamed, from)
		renamed[to] = e
	}
	for _, e := range renamed {
		if e.Before != nil && e.Before.Tool == from {
			e.Before.Tool = to
		}
		if e.Undo != nil && e.Undo.Tool == from {
			e.Undo.Tool = to
		}
	}
	return renamed
}

// Life returns how long an inverse is offered.
func Life(undo *models.Inverse) time.Duration {
	return time.Duration(cmp.Or(undo.Minutes, UsualMinutes)) * time.Minute
}
