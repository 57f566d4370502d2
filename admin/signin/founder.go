package signin

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/passes"
	"errand/models/people"
	"errand/models/settings"
)

const (
	// setUpLinks holds each link's hash with its end. A pass would need a person.
	setUpLinks = "setup_links"
	setUpLife  = 30 * time.Minute
	maxName    = 100
)

var errSetUpDone = locales.E("signin.set_up_done")

func openSetUpLinks(store *models.Store, scope models.Scope) (map[models.ID]models.Time, error) {
	if admin, err := people.FirstAdmin(scope); err != nil || admin != nil {
		return nil, cmp.Or(err, errSetUpDone)
	}
	links := map[models.ID]models.Time{}
	stored, err := settings.Value(store, scope, setUpLinks)
	if stored != nil {
		err = json.Unmarshal(stored, &links)
	}
	maps.DeleteFunc(links, func(_ models.ID, end models.Time) bool { return end <= models.Now() })
	return links, err
}

// newSetUpSecret leaves earlier links valid, as each process prints its own.
func newSetUpSecret(tx *models.Tx) (string, error) {
	if err := tx.LockSetUp(); err != nil {
		return "", err
	}
	links, err := openSetUpLinks(tx.Store(), tx.Scope)
	if errors.Is(err, errSetUpDone) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	secret := passes.NewSecret()
	links[passes.Hash(secret)] = tx.Now.Add(setUpLife)
	stored, err := json.Marshal(links)
	return secret, cmp.Or(err, settings.SetValue(tx, setUpLinks, stored))
}

func checkSetUpLink(store *models.Store, scope models.Scope, link models.ID) error {
	links, err := openSetUpLinks(store, scope)
	if _, open := links[link]; err == nil && !open {
		return locales.E("signin.set_up_expired")
	}
	return err
}

// founder is what the first admin says about themselves.
type founder struct {
	Name, Email, Organization string
	Language                  locales.Lang
	Timezone                  string
}

// becomeAdmin spends all set-up links. The lock lets only one of two at once through.
func (f founder) becomeAdmin(tx *models.Tx, link models.ID) (*models.Person, error) {
	if err := tx.LockSetUp(); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkSetUpLink(tx.Store(), tx.Scope, link), checkName("name", f.Name), checkName("organization", f.Organization)); err != nil {
		return nil, err
	}
	if _, err := time.LoadLocation(f.Timezone); err != nil || f.Timezone == "Local" {
		f.Timezone = "" // nobody typed it, so nobody can correct it
	}
	admin, _, err := people.Put(tx, f.Email, func(p *models.Person) {
		p.Name, p.Role, p.Active, p.Guest = f.Name, models.Admin, true, false
		p.Language, p.Timezone = f.Language, cmp.Or(f.Timezone, p.Timezone)
	})
	if _, refused := errors.AsType[*locales.Error](err); refused {
		return nil, catalog.FieldError{Field: "email", Cause: err}
	} else if err != nil {
		return nil, err
	}
	_, err = settings.Change(tx, func(w *models.Workspace) {
		w.Name, w.Language, w.Timezone = f.Organization, cmp.Or(w.Language, f.Language), cmp.Or(w.Timezone, f.Timezone)
	})
	return admin, cmp.Or(err, settings.SetValue(tx, setUpLinks, nil))
}

func checkName(field, name string) error {
	if name == "" || utf8.RuneCountInString(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return catalog.FieldError{Field: field, Cause: locales.E("signin.bad_name", "Limit", maxName)}
	}
	return nil
}
