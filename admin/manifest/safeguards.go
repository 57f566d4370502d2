package manifest

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/effects"
	"errand/models"
	"errand/models/yamlfile"
)

// Permissions are all that editors say about an integration's calls. What they leave out is the default.
type Permissions struct {
	catalog.Permissions `yaml:",inline"`
	Approvers           []string    `yaml:"approvers,omitempty,flow"`
	Approvals           int         `yaml:"approvals,omitempty"`
	ApprovalChannel     string      `yaml:"approval_channel,omitempty"`
	Conditions          []Condition `yaml:"conditions,omitempty"`
}

// Condition tightens a permission for some calls.
type Condition struct {
	Tool string            `yaml:"tool,omitempty"`
	When string            `yaml:"when"`
	Then models.Permission `yaml:"then" of:"confirm approve deny"`
}

// Budget is in the model's tokens a day.
type Budget struct {
	Person    int64 `yaml:"person,omitempty"`
	Workspace int64 `yaml:"workspace,omitempty"`
}

func (p *Permissions) byTool() *catalog.Permissions {
	if p == nil {
		return nil
	}
	return &p.Permissions
}

// stopOf leaves nil for no change.
func stopOf(given *string) *models.Stop {
	if given == nil {
		return nil
	}
	stop, _ := models.ParseStop(*given) // the file's choices are checked
	return &stop
}

// safeguards returns the edit that a file's entry makes to them.
func (a *application) safeguards(spec Integration, at yamlfile.Spot) (func(*models.Integration), error) {
	p, list := orZero(spec.Permissions), at.Key("permissions")
	approvers, err1 := access.Approvers(a.tx.Scope, p.Approvers)
	channel, err2 := models.ParseChannel(p.ApprovalChannel)
	err := cmp.Or(list.Key("approvers").Blame(err1), list.Key("approval_channel").Blame(err2))
	var conditions []models.Condition
	for index, c := range p.Conditions {
		conditions = append(conditions, models.Condition(c))
		err = cmp.Or(err, list.Key("conditions").Item(index).Blame(catalog.CheckCondition(conditions[index])))
	}
	for _, tool := range slices.Sorted(maps.Keys(orZero(spec.Effects))) {
		err = cmp.Or(err, at.Key("effects").Key(tool).Blame(effects.Check((*spec.Effects)[tool])))
	}
	return func(i *models.Integration) {
		if spec.Permissions != nil {
			i.Approval, i.Conditions = models.Approval{Approvers: approvers, Quorum: p.Approvals, Channel: channel}, conditions
		}
		set(&i.Trusted, spec.Trusted)
		set(&i.TrustUpdates, spec.TrustUpdates)
		set(&i.ReachesOutsiders, spec.ReachesOutsiders)
		set(&i.Effects, spec.Effects)
		set(&i.RateLimit, spec.RateLimit)
		set(&i.Stop, stopOf(spec.Stop))
		catalog.TidySafeguards(i)
	}, err
}

func (e exporter) safeguards(i *models.Integration, spec *Integration) {
	p := Permissions{Permissions: catalog.Permissions(i.Permissions), Approvals: i.Approval.Quorum, ApprovalChannel: string(i.Approval.Channel)}
	for _, id := range i.Approval.Approvers {
		if name, exists := e.audiences[id]; exists {
			p.Approvers = append(p.Approvers, name)
		}
	}
	slices.Sort(p.Approvers)
	for _, c := range i.Conditions {
		p.Conditions = append(p.Conditions, Condition(c))
	}
	spec.Trusted, spec.TrustUpdates, spec.RateLimit, spec.Stop = given(i.Trusted), given(i.TrustUpdates), given(i.RateLimit), given(string(i.Stop))
	templated := i.Template != "" // what is left out would be the template's
	if templated {
		spec.Trusted, spec.TrustUpdates = &i.Trusted, &i.TrustUpdates
	}
	if templated || len(i.ReachesOutsiders) > 0 {
		spec.ReachesOutsiders = &i.ReachesOutsiders
	}
	if templated || len(i.Effects) > 0 {
		spec.Effects = &i.Effects
	}
	if templated || !reflect.ValueOf(p).IsZero() {
		spec.Permissions = &p
	}
}
