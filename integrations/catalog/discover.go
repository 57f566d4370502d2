package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"errand/integrations/accounts"
	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

const discoveryTimeout = 45 * time.Second

// Discoverer asks integrations for their tools.
type Discoverer struct {
	Store  *models.Store
	Kinds  kind.Registry
	Client *http.Client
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
			Where("integration_id = ? AND address = ?", of.ID, of.Connection.Address()).
			Where("owner_id = '' OR owner_id IN (?)", scope.Where("active").Model(&models.Person{}).Select("id")).
			Order("owner_id <> '', owner_id <> (SELECT owner_id FROM integrations WHERE id = integration_id), id").Limit(most))
		if err != nil {
			return inquiry, err
		}
	}
	failure := locales.E("catalog.no_account")
	for _, account := range candidates {
		as := of.OwnerID
		if account != nil && account.OwnerID != "" {
			as = account.OwnerID
		}
		person, err := models.Get[models.Person](scope, as)
		if err != nil {
			return inquiry, err
		}
		line, err := accounts.Open(d.Store, of, account, person)
		if failure = err; err == nil {
			line.Conn.Client = d.Client
			line.Conn.Session += "/discovery" // it must not disturb the person's own
			inquiry.lines = append(inquiry.lines, line)
		}
	}
	if len(inquiry.lines) == 0 {
		return inquiry, failure
	}
	return inquiry, nil
}

// Ask returns what an integration offers.
func (d Discoverer) Ask(ctx context.Context, inquiry Inquiry) (offer kind.Offer, err error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	for _, line := range inquiry.lines {
		offer, err = d.Kinds[inquiry.kind].Discover(ctx, line.Conn)
		for i, tool := range offer.Tools {
			offer.Tools[i].Title, offer.Tools[i].Description = line.Mask(tool.Title), line.Mask(tool.Description)
			if schema := json.RawMessage(line.Mask(string(tool.Schema))); json.Valid(schema) {
				offer.Tools[i].Schema = schema
			}
		}
		if err = line.MaskError(err); !errors.Is(err, kind.ErrUnauthorized) {
			break
		}
	}
	return offer, err
}
