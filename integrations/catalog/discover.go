package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"errand/integrations/accounts"
	"errand/integrations/kind"
	"errand/integrations/oauth"
	"errand/locales"
	"errand/models"
)

const discoveryTimeout = 45 * time.Second

// ErrNoAccount means that tools must wait for the first account.
var ErrNoAccount = locales.E("catalog.no_account")

// Discoverer asks integrations for their tools.
type Discoverer struct {
	*accounts.Vault
	Kinds kind.Registry
	// Self is how Errand presents itself to OAuth providers.
	Self func() oauth.Self
}

// Inquiry is a discovery that is ready to go, and needs the store no more.
type Inquiry struct {
	kind  string
	lines []*accounts.Line
}

// Prepare picks the accounts to ask with: the company's, then the owner's, then
// the oldest. There are a few, as one person's key may have been revoked.
func (d Discoverer) Prepare(scope models.Scope, of *models.Integration) (Inquiry, error) {
	const most = 3
	inquiry := Inquiry{kind: of.Kind}
	candidates := []*models.Account{nil}
	if of.Connection.NeedsAccount() {
		var err error
		candidates, err = models.List[models.Account](scope.
			Where("integration_id = ? AND address = ? AND app_key IN ('', ?)", of.ID, of.Connection.Address(), of.SignIn.AppKey).
			Where("owner_id = '' OR owner_id IN (?)", scope.Where("active").Model(&models.Person{}).Select("id")).
			Order("health <> '{}', owner_id <> '', owner_id <> (SELECT owner_id FROM integrations WHERE id = integration_id), id").Limit(most))
		if err != nil {
			return inquiry, err
		}
	}
	failure := ErrNoAccount
	for _, account := range candidates {
		as := of.OwnerID
		if account != nil && account.OwnerID != "" {
			as = account.OwnerID
		}
		person, err := models.Get[models.Person](scope, as)
		if err != nil {
			return inquiry, err
		}
		line, err := d.Open(accounts.Held{Account: account, Of: of}, person)
		if failure = err; err == nil {
			line.Conn.Session += "/discovery" // it must not disturb the person's own
			line.Conn.NoteRights = nil        // it may be part of a dry run
			inquiry.lines = append(inquiry.lines, line)
		}
	}
	if of.IsSuite() { // its tools are Errand's own, and need no account to be listed
		bare, err := d.anonymously(of, &models.Person{})
		inquiry.lines, failure = append(inquiry.lines, bare.lines...), err
	}
	if len(inquiry.lines) == 0 {
		return inquiry, failure
	}
	return inquiry, nil
}

// Ask returns what an integration offers.
func (d Discoverer) Ask(ctx context.Context, inquiry Inquiry) (offer kind.Offer, err error) {
	for _, line := range inquiry.lines {
		offer, err = d.List(ctx, inquiry.kind, line)
		if _, broken := errors.AsType[*accounts.Broken](err); !broken {
			break
		}
	}
	return offer, err
}

// Prove is List, and also calls the integration's probe if the server offers that as a read.
func (d Discoverer) Prove(ctx context.Context, of *models.Integration, line *accounts.Line) (kind.Offer, error) {
	probe := of.Connection.Probe
	line.Testing = true
	offer, err := d.List(ctx, of.Kind, line)
	at := slices.IndexFunc(offer.Tools, func(tool kind.Tool) bool {
		return tool.Name == probe.Tool && tool.ReadOnly && of.TreatAs[tool.Name] != models.AsAction
	})
	if err != nil || at < 0 {
		return offer, err
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	return offer, line.Use(ctx, func(conn kind.Conn) error {
		return d.Kinds[of.Kind].Probe(ctx, conn, offer.Tools[at], json.RawMessage(cmp.Or(probe.Arguments, "{}")))
	})
}

// List returns what an integration offers on one line, which also tests the line's account.
func (d Discoverer) List(ctx context.Context, kindName string, line *accounts.Line) (offer kind.Offer, err error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	err = line.Use(ctx, func(conn kind.Conn) (err error) {
		offer, err = d.Kinds[kindName].Discover(ctx, conn)
		return err
	})
	for i, tool := range offer.Tools {
		offer.Tools[i].Title, offer.Tools[i].Description = line.Mask(tool.Title), line.Mask(tool.Description)
		if schema := json.RawMessage(line.Mask(string(tool.Schema))); json.Valid(schema) {
			offer.Tools[i].Schema = schema
		}
	}
	return offer, err
}
