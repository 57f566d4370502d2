package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/integrations/catalog"
	"errand/integrations/connector"
	"errand/locales"
	"errand/models"
)

const connectorsPath, servicePath = "/settings/connectors", "/settings/connectors/service"

func connectorPages() []page {
	return []page{
		{connectorsPath, admins, func(r *request) error { return r.showConnectors(enrolment{}) }, map[string]handler{
			"add": addConnector, "token": enrolConnector, "revoke": revokeConnector, "delete": deleteConnector,
		}},
		{servicePath, admins, showService, map[string]handler{"save": saveService, "delete": deleteService}},
	}
}

// enrolment is a token that was just made.
type enrolment struct{ name, token string }

// site is all that lies behind connectors.
type site struct {
	connectors []connector.Status
	services   []*models.Service
	found      map[string]connector.Findings
}

func (r *request) showConnectors(made enrolment) error {
	connectors, err1 := connector.List(r.scope)
	services, err2 := connector.Services(r.scope)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	shown, more := models.Cut(services, r.Paging())
	s := site{connectors, shown, r.Hub.Probe(r.ctx, shown...)}
	return r.render(r.T("nav.settings"), func() templ.Component { return connectorsPage(r, s, more, made.name, r.startCommand(made, services)) })
}

// startCommand proposes the connector's services as what it may reach.
func (r *request) startCommand(made enrolment, services []*models.Service) string {
	var targets []string
	for _, s := range services {
		if slices.Contains(s.Connectors, made.name) {
			targets = append(targets, s.Via().Target)
		}
	}
	return "errand-connector --url " + r.Setup.PublicURL() + " --token " + made.token + " --allow " + cmp.Or(strings.Join(targets, ","), "HOST:PORT")
}

func addConnector(r *request) error {
	return r.makeToken(func(tx *models.Tx) error { return at("name", connector.Add(tx, r.value("name"))) })
}

func enrolConnector(r *request) error { return r.makeToken(func(*models.Tx) error { return nil }) }

// makeToken answers with the page itself, as the token must not travel through a redirect.
func (r *request) makeToken(first func(*models.Tx) error) error {
	made := enrolment{name: strings.ToLower(r.value("name"))}
	err := r.write(func(tx *models.Tx) (err error) {
		if err = first(tx); err == nil {
			made.token, err = connector.NewToken(tx, made.name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.showConnectors(made)
}

func revokeConnector(r *request) error {
	name := r.value("name")
	r.say(ui.Good, locales.T("connector.was_revoked", "Name", name))
	return r.write(func(tx *models.Tx) error {
		effects := []locales.Text{locales.T("connector.revoke_effect")}
		return cmp.Or(connector.Revoke(tx, name), r.confirm(question{locales.T("connector.revoke_title", "Name", name), locales.T("tokens.revoke"), effects, true}))
	})
}

func deleteConnector(r *request) error {
	name := r.value("name")
	return r.write(func(tx *models.Tx) error {
		effects := []locales.Text{locales.T("connector.delete_effect")}
		return cmp.Or(connector.Remove(tx, name), r.confirm(question{locales.T("editor.delete_title", "Title", name), locales.T("connector.delete"), effects, true}))
	})
}

func serviceAddress(s *models.Service) string { return servicePath + "?service=" + s.Name }

// service returns the one that the query names, or else a new one.
func (r *request) service(scope models.Scope) (*models.Service, error) {
	if !r.Query.Has("service") {
		return &models.Service{Protocol: models.WebProtocol}, nil
	}
	s, err := connector.FindService(scope, r.Query.Get("service"))
	if s == nil {
		return nil, cmp.Or(err, models.ErrNotFound)
	}
	return s, nil
}

func showService(r *request) error {
	s, err := r.service(r.scope)
	if err != nil {
		return err
	}
	connectors, err1 := connector.List(r.scope)
	pickers, err2 := connector.PickersOf(r.scope, s)
	users, err3 := connector.Users(r.scope, s.Name)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	users = slices.DeleteFunc(users, func(of *models.Integration) bool { return of.DraftUntil != 0 })
	shown := site{connectors: connectors, found: r.Hub.Probe(r.ctx, s)}
	return r.render(cmp.Or(s.Name, r.T("service.add")), func() templ.Component { return servicePage(r, s, shown, pickers[s.Name], users) })
}

func saveService(r *request) error {
	return r.write(func(tx *models.Tx) error {
		was, err := r.service(tx.Scope)
		if err != nil {
			return err
		}
		name := strings.ToLower(cmp.Or(was.Name, r.value("name")))
		if taken, err := connector.FindService(tx.Scope, name); err != nil || taken != nil && was.Name == "" {
			return cmp.Or(err, at("name", locales.E("connector.name_taken", "Name", name)))
		}
		pickers, err := connector.ParsePickers(tx.Scope, strings.Split(r.value("pickers"), "\n"))
		if err = cmp.Or(r.unchanged("host", digest(*was), was.Via().Target), err); err != nil {
			return err
		}
		_, effects, err := connector.PutService(tx, name, func(s *models.Service) {
			s.Port, _ = strconv.Atoi(r.value("port")) // 0 is refused
			s.Protocol, s.Host, s.Pickers = models.Protocol(r.value("protocol")), r.value("host"), pickers
			s.Connectors = inOrderOf(s.Connectors, r.form["connectors"])
		})
		r.next = serviceAddress(&models.Service{Name: name})
		r.say(ui.Good, locales.T("console.saved"))
		return cmp.Or(err, r.confirmChange(effects))
	})
}

// inOrderOf puts newly ticked connectors after those that were there.
func inOrderOf(before, ticked []string) []string {
	return append(slices.DeleteFunc(slices.Clone(before), func(name string) bool { return !slices.Contains(ticked, name) }), ticked...)
}

func deleteService(r *request) error {
	r.next = connectorsPath
	return r.write(func(tx *models.Tx) error { return connector.RemoveService(tx, r.Query.Get("service")) })
}

// serviceField offers "public" and the services that the viewer may pick, if there are any.
func serviceField(r *request, chosen string) templ.Component {
	return serviceFieldAs(r, "service", chosen)
}

// templateService is that field in a template's form, where a setting may be called service.
const templateService = "connector.service"

func serviceFieldAs(r *request, name, chosen string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		services, err := catalog.Pickable(r.scope, r.actor)
		if err != nil || len(services) == 0 && chosen == "" {
			return err
		}
		in := ui.Input{Name: name, Label: r.T("service.field"), Help: r.T("service.field_help"), Value: cmp.Or(chosen, models.Public), Options: r.serviceOptions(services, chosen)}
		return ui.Field(in).Render(ctx, w)
	})
}

// serviceOptions keeps a service that somebody else has picked.
func (r *request) serviceOptions(services []*models.Service, chosen string) []ui.Option {
	options := []ui.Option{{Value: models.Public, Label: r.T("service.public")}}
	for _, s := range services {
		options = append(options, ui.Option{Value: s.Name, Label: s.Name + " · " + s.Via().Target})
	}
	if chosen != "" && !slices.ContainsFunc(options, func(o ui.Option) bool { return o.Value == chosen }) {
		options = append(options, ui.Option{Value: chosen, Label: chosen})
	}
	return options
}

// readService takes a form's choice of service, if it has one.
func (r *request) readService(c *models.Connection) {
	if r.form.Has("service") {
		catalog.UseService(c, r.value("service"))
	}
}
