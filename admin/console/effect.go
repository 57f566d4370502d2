package console

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/effects"
	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

func effectPage() page {
	return page{"/integrations/:id/effect", editors, showEffect, map[string]handler{"save": saveEffect}}
}

func effectAddress(of *models.Integration, tool string) string {
	return addressOf(of, "effect") + "?tool=" + url.QueryEscape(tool)
}

func showEffect(r *request) error {
	at := slices.IndexFunc(r.source.Tools, func(t *access.Tool) bool { return t.Name == r.Query.Get("tool") })
	if at < 0 {
		return r.c.Redirect(addressOf(r.source.Integration, "tools"))
	}
	tool := r.source.Tools[at]
	return r.render(r.T("effects.title", "Tool", tool.Called()), func() templ.Component { return effectForm(r, tool, r.source.Effects[tool.Name]) })
}

func saveEffect(r *request) error {
	tool := r.Query.Get("tool")
	r.say(ui.Good, locales.T("console.saved"))
	return r.change(func(tx *models.Tx, of *models.Integration) error {
		effect, err := r.readEffect()
		if err := cmp.Or(r.unchanged("view", digest(of.Effects[tool]), tool), err); err != nil {
			return err
		}
		onOthers, err := access.SetEffect(tx, of, tool, effect)
		if fault, ok := errors.AsType[effects.Fault](err); ok {
			return at(fault.Key, err)
		}
		return cmp.Or(err, r.confirmChange(onOthers))
	})
}

// readEffect leaves out a part whose list says "none", whatever its other fields hold.
func (r *request) readEffect() (e models.Effect, err error) {
	e.After = yamlfile.JSON(r.value("after"))
	if e.View = models.CardView(r.value("view")); e.View != "" {
		e.Fields = map[string]string{}
		for _, pair := range words(strings.NewReplacer(" =", "=", "= ", "=").Replace(r.value("fields"))) {
			part, name, _ := strings.Cut(pair, "=")
			e.Fields[part] = name
		}
	}
	if tool := r.form.Get("before.tool"); tool != "" {
		e.Before = &models.RecordRead{Tool: tool, Arguments: yamlfile.JSON(r.value("before.arguments")), Path: r.value("before.path"), Show: words(r.value("before.show"))}
	}
	if tool := r.form.Get("undo.tool"); tool != "" {
		var minutes int64
		minutes, err = r.count("undo.minutes")
		e.Undo = &models.Inverse{Tool: tool, Arguments: yamlfile.JSON(r.value("undo.arguments")), Unless: words(r.value("undo.unless")), Minutes: int(minutes)}
	}
	return e, err
}

func pairsOf(fields map[string]string) string {
	var pairs []string
	for _, part := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, part+"="+fields[part])
	}
	return strings.Join(pairs, ", ")
}

// relatedChoices offers the reads or the actions, and keeps a tool that is set although it is neither any more.
func (r *request) relatedChoices(reads bool, set string) []ui.Option {
	options := []ui.Option{{Label: r.T("effects.none")}}
	for _, tool := range r.source.Tools {
		if tool.ReadOnly == reads && tool.Role == "" {
			options = append(options, ui.Option{Value: tool.Name, Label: tool.Called().In(r.Lang)})
		}
	}
	if !slices.ContainsFunc(options, func(o ui.Option) bool { return o.Value == set }) {
		options = append(options, ui.Option{Value: set, Label: set})
	}
	return options
}
