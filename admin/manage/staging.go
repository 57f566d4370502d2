package manage

import (
	"errand/integrations/endpoints"
	"errand/integrations/rest"
	"errand/integrations/rest/openapi"
	"errand/models"
)

// Stage reads a document and keeps it for a while, for an integration or for a new one.
func (k Clerk) Stage(from openapi.Source, integration models.ID) (endpoints.Staged, error) {
	document, err := endpoints.Read(k.ctx, k.parts.OAuth.HTTP, k.actor, from)
	if err != nil {
		return endpoints.Staged{}, err
	}
	staged, err := endpoints.Stage(document, integration)
	if err != nil {
		return staged, err
	}
	return staged, k.parts.Store.Write(k.ctx, k.actor, staged.Keep)
}

// ImportStaged is Import for a document that waited. A draft keeps it, for the authentication that it proposes.
func (k Clerk) ImportStaged(of *models.Integration, staged endpoints.Staged, chosen []rest.Endpoint, agree Agree) (endpoints.Differences, error) {
	staged.Rebase(of.Connection.URL)
	found, err := k.Import(of.ID, staged.Document, chosen, false, agree)
	if err != nil {
		return found, err
	}
	return found, k.parts.Store.Write(k.ctx, k.actor, func(tx *models.Tx) error {
		if of.DraftUntil == 0 {
			return staged.Drop(tx)
		}
		staged.Narrow(chosen)
		return staged.Assign(tx, of.ID)
	})
}
