package catalog

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"errand/integrations/database"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// Pickable returns the connectors' services that the actor may choose for an integration.
func Pickable(scope models.Scope, actor models.Actor) ([]*models.Service, error) {
	services, err := models.List[models.Service](scope.All().Order("name"))
	if err != nil || len(services) == 0 || actor.IsAdmin() {
		return services, err
	}
	own, err := people.Audiences(scope, actor.Person)
	return slices.DeleteFunc(services, func(s *models.Service) bool {
		return !slices.ContainsFunc(s.Pickers, func(id models.ID) bool { return slices.Contains(own, id) })
	}), err
}

// Pick returns a service that the actor may choose. One that they may not is to them like one that is not there.
func Pick(scope models.Scope, actor models.Actor, name string) (*models.Service, error) {
	services, err := Pickable(scope, actor)
	at := slices.IndexFunc(services, func(s *models.Service) bool { return s.Name == name })
	if err != nil || at < 0 {
		return nil, cmp.Or[error](err, FieldError{"service", locales.E("service.not_pickable", "Name", name)})
	}
	return services[at], nil
}

// UseService has a connection go through the service with a name, or through none. Put fills in the rest.
func UseService(c *models.Connection, name string) {
	if name = strings.ToLower(strings.TrimSpace(name)); name == models.Public {
		name = ""
	}
	if name != c.Via.Service {
		c.Via = models.Via{Service: name}
	}
}

// route copies an integration's service into it. Another address behind the same service
// is a new choice too, as it may be another site or database there.
func route(tx *models.Tx, was, after *models.Integration) error {
	c, old := &after.Connection, was.Connection
	switch {
	case c.Via.Service == "":
		c.Via = models.Via{}
		return nil
	case len(c.Command) > 0:
		return FieldError{"service", locales.E("service.not_for_programs")}
	case c.Via.Service == old.Via.Service && urlBehind(*c, old.Via) == old.URL && !tx.Actor.IsAdmin():
		c.Via, c.URL = old.Via, old.URL
		return nil
	}
	service, err := Pick(tx.Scope, tx.Actor, c.Via.Service)
	if err != nil {
		return err
	}
	if engine := database.PlaceOf(c.URL).Engine; c.Database != nil && !Speaks(service, engine) {
		return FieldError{"service", locales.E("service.other_protocol", "Name", service.Name, "Engine", engine.Title(), "Integration", after.Title)}
	}
	c.Via, c.URL = service.Via(), urlBehind(*c, service.Via())
	return nil
}

// Speaks reports whether a database of an engine can lie behind a service.
func Speaks(s *models.Service, engine database.Engine) bool {
	return string(s.Protocol) == string(engine)
}

// urlBehind gives a database its service's host, which its certificate must name, and port. Any other address stays as typed.
func urlBehind(c models.Connection, via models.Via) string {
	u, err := url.Parse(c.URL)
	if c.Database == nil || err != nil {
		return c.URL
	}
	u.Host = via.Target
	return u.String()
}

// DocumentRoute returns how an actor's request for a document at an address travels. The integration may be nil.
func DocumentRoute(scope models.Scope, actor models.Actor, of *models.Integration, service, address string) (models.Connection, error) {
	c := models.Connection{URL: address}
	UseService(&c, service)
	switch {
	case of != nil && (service == "" || c.Via.Service == of.Connection.Via.Service):
		return of.Connection, nil
	case c.Via.Service == "":
		return c, nil
	}
	picked, err := Pick(scope, actor, c.Via.Service)
	if err == nil {
		c.Via = picked.Via()
	}
	return c, err
}
