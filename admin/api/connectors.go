package api

import (
	"cmp"
	"slices"
	"time"

	"errand/integrations/catalog"
	"errand/integrations/connector"
	"errand/models"
)

func connectorRoutes(r *routes) {
	route(r.behind(builders), "list-services", "GET /services", models.MayRead, listServices)
	r = r.behind(admins)
	route(r, "list-connectors", "GET /connectors", models.MayRead, listConnectors)
	route(r, "add-connector", "POST /connectors", models.MayWrite, addConnector)
	command(r, "revoke-connector", "POST /connectors/{name}/revoke", models.MayWrite, byName(connector.Revoke))
	command(r, "delete-connector", "DELETE /connectors/{name}", models.MayWrite, byName(connector.Remove))
	route(r, "set-service", "PUT /services/{name}", models.MayWrite, setService)
	route(r, "check-service", "POST /services/{name}/check", models.MayWrite, checkService)
	command(r, "delete-service", "DELETE /services/{name}", models.MayWrite, byName(connector.RemoveService))
}

func byName(change func(*models.Tx, string) error) func(*call, *ByName) error {
	return func(c *call, in *ByName) error {
		return c.write(func(tx *models.Tx) error { return change(tx, in.Name) })
	}
}

// Connector is a program in the company's network.
type Connector struct {
	Name    string          `json:"name"`
	State   connector.State `json:"state" enum:"online,offline,unenrolled,revoked" doc:"Its token is made in the console or on the command line."`
	Version string          `json:"version,omitempty" doc:"The program's, as it last reported it."`
	SeenAt  time.Time       `json:"seen_at,omitzero" doc:"When it was last connected."`
}

// NewConnector is all that is set about one.
type NewConnector struct {
	Name string `json:"name" maxLength:"200"`
}

func connectorOf(s connector.Status) Connector {
	return Connector{s.Name, s.State, s.Version, timeOf(s.SeenAt)}
}

func listConnectors(c *call, in *Paged) (List[Connector], error) {
	all, err := connector.List(c.scope)
	return pageOf(all, *in, func(s connector.Status) string { return s.Name }, connectorOf), err
}

func addConnector(c *call, in *with[NewConnector]) (shown Connector, err error) {
	err = c.write(func(tx *models.Tx) error {
		if err := connector.Add(tx, in.Body.Name); err != nil {
			return err
		}
		added, err := connector.Find(tx.Scope, in.Body.Name)
		if err == nil {
			shown = connectorOf(connector.Status{Connector: added, State: connector.Unenrolled})
		}
		return err
	})
	return shown, at("name", err)
}

// ServiceSettings define a service.
type ServiceSettings struct {
	Protocol   models.Protocol `json:"protocol" enum:"http,postgresql,mysql,sqlserver,oracle" doc:"What it speaks. MCP servers and REST APIs are http, with or without TLS."`
	Host       string          `json:"host" maxLength:"300" doc:"Its name or address, as the connectors know it."`
	Port       int             `json:"port" doc:"Its TCP port."`
	Connectors []string        `json:"connectors" maxItems:"100" nullable:"false" doc:"The names of those that reach it, in the order in which they are tried."`
	Pickers    []string        `json:"pickers,omitempty" maxItems:"1000" nullable:"false" doc:"Who may choose it for an integration, besides admins: emails, group:NAME or everyone. Only admins see this."`
}

// Service is a host and port behind connectors.
type Service struct {
	Name string `json:"name"`
	ServiceSettings
}

func (c *call) servicesOf(rows []*models.Service, page Paged) (_ List[Service], err error) {
	var pickers map[string][]string
	if c.actor.IsAdmin() {
		pickers, err = connector.PickersOf(c.scope, rows...)
	}
	return pageOf(rows, page, func(s *models.Service) string { return s.Name }, func(s *models.Service) Service {
		return Service{s.Name, ServiceSettings{s.Protocol, s.Host, s.Port, s.Connectors, pickers[s.Name]}}
	}), err
}

func listServices(c *call, in *Paged) (List[Service], error) {
	rows, err := catalog.Pickable(c.scope, c.actor)
	list, failure := c.servicesOf(rows, *in)
	return list, cmp.Or(err, failure)
}

func setService(c *call, in *struct {
	ByName
	Confirming
	Body ServiceSettings
}) (Service, error) {
	b := in.Body
	err := c.write(func(tx *models.Tx) error {
		pickers, err := connector.ParsePickers(tx.Scope, b.Pickers)
		if err != nil {
			return err
		}
		_, effects, err := connector.PutService(tx, in.Name, func(s *models.Service) {
			s.Protocol, s.Host, s.Port, s.Connectors, s.Pickers = b.Protocol, b.Host, b.Port, slices.Clone(b.Connectors), pickers
		})
		return cmp.Or(err, in.agree(effects))
	})
	if err != nil {
		return Service{}, err
	}
	row, err := connector.FindService(c.scope, in.Name)
	if row == nil {
		return Service{}, cmp.Or(err, models.ErrNotFound)
	}
	list, err := c.servicesOf([]*models.Service{row}, Paged{})
	return list.Items[0], err
}

// Reachability is whether a service takes a connection now.
type Reachability struct {
	Reachable bool      `json:"reachable" doc:"Through at least one of its connectors."`
	Findings  []Finding `json:"findings" nullable:"false" doc:"One for each of them."`
}

// Finding is that of one connector.
type Finding struct {
	Connector string `json:"connector" doc:"Its name."`
	Problem   string `json:"problem,omitempty" doc:"Why it does not reach the service. Missing if it does."`
}

func checkService(c *call, in *ByName) (Reachability, error) {
	row, err := connector.FindService(c.scope, in.Name)
	if row == nil {
		return Reachability{}, cmp.Or(err, models.ErrNotFound)
	}
	found := c.Hub.Probe(c.ctx, row)[row.Name]
	return Reachability{found.Reachable(), each(found, func(f connector.Finding) Finding { return Finding{f.Connector, f.Problem.In(c.lang)} })}, nil
}
