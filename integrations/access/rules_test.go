package access_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides both
	_ = flag.Set("rapid.checks", "25")
	_ = flag.Set("rapid.steps", "60")
	os.Exit(m.Run())
}

// The model's people are numbers. The first is the admin, and so the only editor.
const (
	admin     = 0
	company   = -1
	everyone  = -1
	support   = -2
	headcount = 4
)

var tools = []*access.Tool{{Tool: kind.Tool{Name: "find", ReadOnly: true}}, {Tool: kind.Tool{Name: "list", ReadOnly: true}}, {Tool: kind.Tool{Name: "close"}}}

type account struct {
	id    models.ID
	owner int
	loans []*loan
}

type loan struct {
	to, by       int
	from         *loan
	terms        models.Terms
	ended, taken bool
}

// world is the rules on who may use an account, written plainly, beside the real thing.
type world struct {
	active, inSupport, shared [headcount]bool
	// accounts are in the order in which their owners got them.
	accounts []*account
	chosen   [headcount]*account

	store     *models.Store
	directory *access.Directory
	desk      *models.Integration
	persons   []*models.Person
	group     *models.Group
}

func (w *world) mayConnect(p int) bool { return w.active[p] && (p == admin || w.shared[p]) }

func (w *world) keeps(p int, a *account) bool {
	return a.owner == p || a.owner == company && p == admin
}

func (w *world) holds(p int, l *loan) bool {
	named := l.to == p || l.to == everyone || l.to == support && w.inSupport[p]
	return named && w.active[p] && !l.ended && !l.taken && (l.from == nil || l.from.terms.PassOn && w.holds(l.by, l.from))
}

func (l *loan) covers(tool *access.Tool) bool {
	return l == nil || l.from.covers(tool) && (tool.ReadOnly || !l.terms.ReadsOnly) && (l.terms.Tools == nil || slices.Contains(l.terms.Tools, tool.Name))
}

// mayUse asks about any tool if none is given.
func (w *world) mayUse(p int, a *account, tool *access.Tool) bool {
	if !slices.Contains(w.accounts, a) || a.owner != company && !w.mayConnect(a.owner) {
		return false
	}
	return a.owner == p || slices.ContainsFunc(a.loans, func(l *loan) bool { return w.holds(p, l) && (tool == nil || l.covers(tool)) })
}

func (w *world) pick(p int) *account {
	if w.chosen[p] != nil {
		return w.chosen[p]
	}
	for _, fits := range []func(*account) bool{
		func(a *account) bool { return a.owner == p }, func(a *account) bool { return a.owner == company }, func(*account) bool { return true },
	} {
		if at := slices.IndexFunc(w.accounts, func(a *account) bool { return fits(a) && w.mayUse(p, a, nil) }); at >= 0 {
			return w.accounts[at]
		}
	}
	return nil
}

// Check compares the account of each person's every call.
func (w *world) Check(t *rapid.T) {
	for p, person := range w.persons {
		view, err := w.directory.View(t.Context(), w.store.Home, person.ID)
		require.NoError(t, err)
		for _, tool := range tools {
			var want, got models.ID
			if a := w.pick(p); a != nil && w.mayUse(p, a, tool) {
				want = a.id
			}
			if source := view.Source("desk"); source != nil && source.ObstacleTo(tool).IsZero() {
				got = source.Account.ID
			}
			require.Equal(t, want, got, "person %d, tool %s", p, tool.Name)
		}
	}
}

// act has a person try a change, which must work if and only if the rules allow it.
func (w *world) act(t *rapid.T, p int, allowed bool, change func(*models.Tx) error) bool {
	if !w.active[p] {
		t.Skip("no surface lets a deactivated person in")
	}
	err := w.store.Write(t.Context(), models.Actor{Workspace: w.store.Home, Person: w.persons[p]}, change)
	if allowed {
		require.NoError(t, err)
	} else {
		require.ErrorAs(t, err, new(*locales.Error))
	}
	return allowed
}

func somebody(t *rapid.T) int { return rapid.IntRange(0, headcount-1).Draw(t, "person") }

// anAccount also returns who acts, which is mostly somebody with a reason to.
func (w *world) anAccount(t *rapid.T) (*account, accounts.Held, int) {
	if len(w.accounts) == 0 {
		t.Skip("no account")
	}
	a := w.accounts[rapid.IntRange(0, len(w.accounts)-1).Draw(t, "account")]
	held, err := accounts.Load(w.store.Read(t.Context(), w.store.Home), a.id)
	require.NoError(t, err)
	actors := []int{max(a.owner, admin), somebody(t)}
	for p := range headcount {
		if w.mayUse(p, a, nil) {
			actors = append(actors, p)
		}
	}
	return a, held, rapid.SampledFrom(actors).Draw(t, "actor")
}

func (w *world) anAudience(t *rapid.T) (int, access.Audience) {
	to := rapid.IntRange(support, headcount-1).Draw(t, "audience")
	if to < 0 {
		return to, access.Audience{ID: map[int]models.ID{everyone: models.Everyone, support: w.group.ID}[to]}
	}
	return to, access.Audience{ID: w.persons[to].ID}
}

func (w *world) owner(p int) *models.Person {
	if p == company {
		return nil
	}
	return w.persons[p]
}

func (w *world) Connect(t *rapid.T) {
	p := somebody(t)
	a := &account{owner: rapid.SampledFrom([]int{p, p, company}).Draw(t, "owner")}
	if w.act(t, p, w.keeps(p, a) && w.mayConnect(p), func(tx *models.Tx) error {
		held, _, err := accounts.Put(tx, w.desk, accounts.Name{Owner: w.owner(a.owner), Label: string(models.NewID())}, accounts.Credentials{Secret: "key"}, nil)
		if err == nil {
			a.id = held.ID
		}
		return err
	}) {
		w.accounts = append(w.accounts, a)
	}
}

func (w *world) Lend(t *rapid.T) {
	a, held, p := w.anAccount(t)
	to, audience := w.anAudience(t)
	terms := rapid.SampledFrom([]models.Terms{{PassOn: true}, {PassOn: true, ReadsOnly: true}, {PassOn: true, Tools: []string{"find", "close"}}, {}, {Tools: []string{"list"}}}).Draw(t, "terms")
	sources := []*loan{nil}
	if !w.keeps(p, a) {
		sources = slices.DeleteFunc(slices.Clone(a.loans), func(l *loan) bool { return !w.mayUse(p, a, nil) || !w.holds(p, l) || !l.terms.PassOn || l.to == to })
	}
	mine := func(l *loan) bool {
		return !l.taken && l.to == to && (w.keeps(p, a) && l.from == nil || !w.keeps(p, a) && l.from != nil && l.by == p)
	}
	if to == everyone && p != admin && slices.ContainsFunc(a.loans, mine) {
		t.Skip("saying it again changes nothing, and so needs no admin")
	}
	if !w.act(t, p, len(sources) > 0 && (to != a.owner || to < 0) && (to != everyone || p == admin), func(tx *models.Tx) error { return access.Lend(tx, held, access.Loan{Audience: audience, Terms: terms}) }) {
		return
	}
	for _, l := range a.loans {
		if at := slices.Index(sources, l.from); mine(l) && at >= 0 {
			l.terms, l.ended, sources = terms, false, slices.Delete(sources, at, at+1)
		} else if mine(l) {
			a.takeBack(l)
		}
	}
	for _, source := range sources {
		a.loans = append(a.loans, &loan{to: to, by: p, from: source, terms: terms})
	}
}

// LendAgain makes loans as frequent as their many kinds need.
func (w *world) LendAgain(t *rapid.T) { w.Lend(t) }

func (a *account) takeBack(source *loan) {
	source.taken = true
	for _, l := range a.loans {
		if l.from == source {
			a.takeBack(l)
		}
	}
}

func (w *world) TakeBack(t *rapid.T) {
	a, held, p := w.anAccount(t)
	to, audience := w.anAudience(t)
	ending := slices.DeleteFunc(slices.Clone(a.loans), func(l *loan) bool {
		may := w.keeps(p, a) || l.from != nil && l.by == p
		if to == everyone {
			may = p == admin
		}
		return l.taken || l.to != to || !may
	})
	if w.act(t, p, len(ending) > 0, func(tx *models.Tx) error { return access.TakeBack(tx, held, audience) }) {
		for _, l := range ending {
			a.takeBack(l)
		}
	}
}

// Expire moves the end of a keeper's share into the past.
func (w *world) Expire(t *rapid.T) {
	a, _, _ := w.anAccount(t)
	to, audience := w.anAudience(t)
	for _, l := range a.loans {
		if l.to == to && l.from == nil && !l.taken {
			l.ended = true
			w.act(t, admin, true, func(tx *models.Tx) error {
				share, err := models.One[models.Share](tx.Where("account_id = ? AND audience = ? AND source_id = ''", a.id, audience.ID))
				require.NoError(t, err)
				share.Terms.EndsAt = tx.Now.Add(-time.Second)
				require.NoError(t, models.Save(tx, share, "terms"))
				return tx.InvalidateCaches()
			})
		}
	}
}

func (w *world) HandOver(t *rapid.T) {
	a, held, p := w.anAccount(t)
	heir := rapid.IntRange(company, headcount-1).Draw(t, "heir")
	if w.act(t, p, w.keeps(p, a) && heir != a.owner && (heir == company || w.mayConnect(heir)), func(tx *models.Tx) error {
		_, err := accounts.HandOver(tx, held, w.owner(heir))
		return err
	}) {
		a.owner, w.accounts = heir, append(slices.DeleteFunc(w.accounts, func(other *account) bool { return other == a }), a)
	}
}

func (w *world) Remove(t *rapid.T) {
	a, held, p := w.anAccount(t)
	if w.act(t, p, w.keeps(p, a) || p == admin, func(tx *models.Tx) error { return accounts.Remove(tx, held) }) {
		if w.accounts = slices.DeleteFunc(w.accounts, func(other *account) bool { return other == a }); a.owner == p && w.chosen[p] == a {
			w.chosen[p] = nil
		}
	}
}

func (w *world) Choose(t *rapid.T) {
	a, held, p := w.anAccount(t)
	if w.act(t, p, w.mayUse(p, a, nil), func(tx *models.Tx) error {
		_, err := access.Choose(tx, held, w.persons[p])
		return err
	}) {
		w.chosen[p] = a
	}
}

func (w *world) Reorganize(t *rapid.T) {
	p := rapid.IntRange(1, headcount-1).Draw(t, "person")
	w.active[p], w.inSupport[p], w.shared[p] = rapid.IntRange(0, 4).Draw(t, "active") < 4, rapid.Bool().Draw(t, "in support"), rapid.Bool().Draw(t, "shared")
	w.act(t, admin, true, func(tx *models.Tx) (err error) {
		w.persons[p], _, err = people.Put(tx, w.persons[p].Email, func(person *models.Person) { person.Active = w.active[p] })
		require.NoError(t, err)
		_, err = people.SetGroups(tx, w.persons[p], map[bool][]*models.Group{true: {w.group}}[w.inSupport[p]])
		require.NoError(t, err)
		return w.share(tx)
	})
}

func (w *world) share(tx *models.Tx) error {
	var with []access.Audience
	for p, shared := range w.shared {
		if shared {
			with = append(with, access.Audience{ID: w.persons[p].ID})
		}
	}
	_, err := access.ShareIntegration(tx, w.desk, with, nil)
	return err
}

func TestNobodyEverUsesAnAccountThatTheyShouldNot(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir()})
		require.NoError(rt, err)
		defer store.Close()
		w := &world{store: store, directory: access.NewDirectory(store)}
		require.NoError(rt, store.Write(t.Context(), models.Actor{Workspace: store.Home, Operator: true}, func(tx *models.Tx) (err error) {
			for p := range headcount {
				person, _, err := people.Put(tx, fmt.Sprint(p, "@example.com"), func(person *models.Person) {
					if p == admin {
						person.Role = models.Admin
					}
				})
				require.NoError(rt, err)
				w.persons, w.active[p], w.shared[p] = append(w.persons, person), true, true
			}
			w.group, _, err = people.EnsureGroup(tx, "support")
			require.NoError(rt, err)
			w.desk, _, err = catalog.Put(tx, "desk", nil, func(i *models.Integration) {
				i.OwnerID, i.Connection = w.persons[admin].ID, models.Connection{URL: "https://desk.example/mcp", Auth: models.Auth{Type: models.TokenAuth, Header: "X-Key"}}
			})
			require.NoError(rt, err)
			return w.share(tx)
		}))
		rt.Repeat(rapid.StateMachineActions(w))
	})
}
