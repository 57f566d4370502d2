package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/integrations/connector"
	"errand/locales"
	"errand/models"
)

// Service is a host and port behind connectors. Its entry defines all of it.
type Service struct {
	Name       string          `yaml:"name"`
	Protocol   models.Protocol `yaml:"protocol" of:"http postgresql mysql sqlserver oracle"`
	Host       string          `yaml:"host"`
	Port       int             `yaml:"port"`
	Connectors []string        `yaml:"connectors,flow"`
	Pickers    []string        `yaml:"pickers,omitempty,flow"`
}

func (a *application) applyConnectors(file *File) error {
	for index, name := range file.Connectors {
		created, err := connector.Ensure(a.tx, name)
		if err != nil {
			return file.top.Key("connectors").Item(index).Blame(err)
		}
		if a.report(locales.T("manifest.connector", "Name", name), models.Change{Created: created}, nil); created {
			a.warn(locales.T("manifest.not_enrolled", "Name", name))
		}
	}
	return nil
}

func (a *application) applyServices(file *File) error {
	for index, spec := range file.Services {
		at := file.top.Key("services").Item(index)
		if slices.ContainsFunc(file.Services[:index], func(s Service) bool { return strings.EqualFold(s.Name, spec.Name) }) {
			return at.Blame(locales.E("manifest.twice", "Name", spec.Name))
		}
		pickers, err := connector.ParsePickers(a.tx.Scope, spec.Pickers)
		if err != nil {
			return at.Key("pickers").Blame(err)
		}
		change, effects, err := connector.PutService(a.tx, spec.Name, func(s *models.Service) {
			s.Protocol, s.Host, s.Port, s.Connectors, s.Pickers = spec.Protocol, spec.Host, spec.Port, spec.Connectors, pickers
		})
		if field, ok := errors.AsType[catalog.FieldError](err); ok {
			return at.Key(field.Field).Blame(err)
		} else if err != nil {
			return at.Blame(err)
		}
		a.report(locales.T("manifest.service", "Name", spec.Name), change, nil)
		a.Consequences = append(a.Consequences, effects...)
	}
	return nil
}

// documentRoute also knows the services that the file is about to store.
func (f *File) documentRoute(scope models.Scope, actor models.Actor, existing *models.Integration, spec Integration) (models.Connection, error) {
	name, address := orZero(spec.Service), cmp.Or(spec.URL, spec.OpenAPI)
	if at := slices.IndexFunc(f.Services, func(s Service) bool { return strings.EqualFold(s.Name, name) }); at >= 0 && actor.IsAdmin() {
		s := f.Services[at]
		return models.Connection{URL: address, Via: (&models.Service{Name: s.Name, Host: s.Host, Port: s.Port, Connectors: s.Connectors}).Via()}, nil
	}
	return catalog.DocumentRoute(scope, actor, existing, name, address)
}

func exportConnectors(scope models.Scope) (names []string, specs []Service, err error) {
	connectors, err1 := connector.List(scope)
	services, err2 := connector.Services(scope)
	pickers, err3 := connector.PickersOf(scope, services...)
	for _, c := range connectors {
		names = append(names, c.Name)
	}
	for _, s := range services {
		specs = append(specs, Service{s.Name, s.Protocol, s.Host, s.Port, s.Connectors, pickers[s.Name]})
	}
	return names, specs, errors.Join(err1, err2, err3)
}
