package templates

import (
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/integrations/kind"
	"errand/locales"
)

// Area is a part of a service that an admin can leave out. It stands for its scopes, and is not stored itself.
type Area struct {
	Name   string   `yaml:"name"`
	Label  Words    `yaml:"label"`
	Scopes []string `yaml:"scopes"`
}

// In reports whether the area is among some scopes. Its first one decides, as a later release may add others.
func (a Area) In(scopes []string) bool { return kind.Covers(scopes, a.Scopes[:1]) }

// AreasIn names the areas that are among some scopes.
func (t *Template) AreasIn(scopes []string) (names []string) {
	for _, area := range t.Areas {
		if area.In(scopes) {
			names = append(names, area.Name)
		}
	}
	return names
}

// Scopes returns those to ask for with some areas, or with all of them for nil. Its error is a catalog.FieldError.
func (t *Template) Scopes(areas []string) ([]string, error) {
	var known []string
	scopes := slices.Clone(t.Auth.Scopes)
	picks := func(name string) func(string) bool {
		return func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(other)) }
	}
	for _, area := range t.Areas {
		if known = append(known, area.Name); areas == nil || slices.ContainsFunc(areas, picks(area.Name)) {
			scopes = append(scopes, slices.DeleteFunc(slices.Clone(area.Scopes), func(scope string) bool { return slices.Contains(scopes, scope) })...)
		}
	}
	switch unknown := slices.IndexFunc(areas, func(name string) bool { return !slices.ContainsFunc(known, picks(name)) }); {
	case areas == nil:
	case known == nil:
		return nil, catalog.FieldError{Field: "areas", Cause: locales.E("templates.no_areas")}
	case len(areas) == 0:
		return nil, catalog.FieldError{Field: "areas", Cause: locales.E("templates.pick_an_area")}
	case unknown >= 0:
		return nil, catalog.FieldError{Field: "areas", Cause: notAChoice("areas", areas[unknown], known)}
	}
	return scopes, nil
}
