package endpoints

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/egress"
	"errand/integrations/rest"
	"errand/integrations/rest/openapi"
	"errand/locales"
	"errand/models"
)

// Read reads a document for an editor. Guarded is the egress guard's client, whose exceptions are for admins alone.
func Read(ctx context.Context, guarded *http.Client, actor models.Actor, from openapi.Source) (*openapi.Document, error) {
	if !actor.IsAdmin() {
		guarded = egress.PublicClient()
	}
	from.Fetch = openapi.Via(guarded)
	return openapi.Read(ctx, from)
}

// Choose returns the operations that have one of some tags or names, or all if there are none.
func Choose(d *openapi.Document, words []string) ([]rest.Endpoint, error) {
	all := d.Endpoints()
	fits := func(e rest.Endpoint, word string) bool {
		return slices.ContainsFunc(append([]string{e.Name, e.Operation}, e.Tags...), func(name string) bool { return strings.EqualFold(name, word) }) || e.Name == rest.SnakeCase(word)
	}
	for _, word := range words {
		if !slices.ContainsFunc(all, func(e rest.Endpoint) bool { return fits(e, word) }) {
			return nil, locales.E("endpoints.no_such_operation", "Name", word)
		}
	}
	return slices.DeleteFunc(all, func(e rest.Endpoint) bool {
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return fits(e, word) })
	}), nil
}
