package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// View is what one person can reach at one moment. It is never changed.
type View struct {
	Workspace *models.Workspace
	Person    *models.Person
	// Sources are in the order of their names.
	Sources []*Source

	snapshot *snapshot
	zone     *time.Location
}

// Source is an integration as one person reaches it.
type Source struct {
	*Stock
	// Account is zero if the integration needs none, or if the person has none.
	Account Held
	// Obstacle says why the person cannot make calls yet.
	Obstacle locales.Text
}

// Lang returns the language that the person reads.
func (v *View) Lang() locales.Lang {
	if v.Person.Language != "" {
		return v.Person.Language
	}
	return v.Workspace.Language
}

// Zone returns the person's time zone.
func (v *View) Zone() *time.Location { return v.zone }

// Clock writes a time as the person reads it.
func (v *View) Clock(t models.Time) string {
	return t.Std().In(v.zone).Format(v.Lang().T("format.time"))
}

// Source returns the integration with a name, or nil.
func (v *View) Source(name string) *Source {
	at, found := slices.BinarySearchFunc(v.Sources, name, func(s *Source, name string) int { return strings.Compare(s.Name, name) })
	if !found {
		return nil
	}
	return v.Sources[at]
}

// Tool returns the tool with a handle, whatever its permission, or nil.
func (v *View) Tool(handle string) (*Source, *Tool) {
	name, _, _ := strings.Cut(handle, "_")
	if source := v.Source(name); source != nil && source.byHandle[handle] != nil {
		return source, source.byHandle[handle]
	}
	return nil, nil
}

func loadView(scope models.Scope, from *snapshot, id models.ID) (*View, error) {
	person, err := models.Get[models.Person](scope, id)
	if err != nil {
		return nil, err
	}
	standings, err := loadStandings(scope, from, person)
	if err != nil {
		return nil, err
	}
	view := &View{Workspace: from.workspace, Person: person, snapshot: from, zone: zone(cmp.Or(person.Timezone, from.workspace.Timezone))}
	for _, stock := range from.stocks {
		if s := standings[stock.ID]; s.sees() {
			source := &Source{Stock: stock}
			source.Account, source.Obstacle = s.choose()
			view.Sources = append(view.Sources, source)
		}
	}
	return view, nil
}

func loadStandings(scope models.Scope, from *snapshot, person *models.Person) (map[models.ID]standing, error) {
	audiences, err := people.Audiences(scope, person)
	if err != nil {
		return nil, err
	}
	shares, err := models.List[models.Share](scope.Where("audience IN ?", audiences))
	if err != nil {
		return nil, err
	}
	standings := make(map[models.ID]standing, len(from.stocks))
	for _, stock := range from.stocks {
		standings[stock.ID] = standing{person: person, integration: stock.Integration}
	}
	var lent []models.ID
	for _, share := range shares {
		if share.AccountID != "" {
			lent = append(lent, share.AccountID)
			continue
		}
		s := standings[share.IntegrationID]
		s.shared = true
		standings[share.IntegrationID] = s
	}
	held, err := loadAccounts(scope, person, lent)
	for _, h := range held {
		s := standings[h.IntegrationID]
		if h.OwnerID == person.ID {
			s.own = append(s.own, h)
		}
		if slices.Contains(lent, h.ID) {
			s.lent = append(s.lent, h)
		}
		standings[h.IntegrationID] = s
	}
	return standings, err
}

func loadAccounts(scope models.Scope, person *models.Person, lent []models.ID) ([]Held, error) {
	rows, err := models.List[models.Account](scope.Where("owner_id = ?", person.ID))
	if err != nil {
		return nil, err
	}
	owners := map[models.ID]*models.Person{}
	if len(lent) > 0 {
		others, err := models.List[models.Account](scope.Where("id IN ? AND owner_id <> ?", lent, person.ID))
		if err != nil {
			return nil, err
		}
		for _, account := range others {
			owners[account.OwnerID] = nil
		}
		colleagues, err := models.List[models.Person](scope.Where("id IN ?", slices.Collect(maps.Keys(owners))))
		if err != nil {
			return nil, err
		}
		for _, colleague := range colleagues {
			owners[colleague.ID] = colleague
		}
		rows = append(rows, others...)
	}
	owners[person.ID] = person
	held := make([]Held, len(rows))
	for i, account := range rows {
		held[i] = Held{Account: account, Owner: owners[account.OwnerID]}
	}
	return held, nil
}

// zones spares reading a zone's file for each person.
var zones sync.Map

// zone falls back to UTC, as a platform may report a zone that is newer than our list.
func zone(name string) *time.Location {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	zones.Store(name, location)
	return location
}

// Undiscovered names the person's integrations that have no tools, if there are any.
func (v *View) Undiscovered() locales.Text {
	var titles []string
	for _, source := range v.Sources {
		if len(source.Tools) == 0 {
			titles = append(titles, source.Title)
		}
	}
	if len(titles) == 0 {
		return locales.Text{}
	}
	return locales.T("access.undiscovered", "Names", strings.Join(titles, ", "))
}
