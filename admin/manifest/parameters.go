package manifest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

var (
	variable = regexp.MustCompile(`\$\{\s*([A-Za-z_][A-Za-z0-9_]*)\s*\}`)
	// shellVariable is what a shell would resolve, and would here be stored as the secret.
	shellVariable = regexp.MustCompile(`^\$[A-Z][A-Z0-9_]*$|\$\{\w+:?[-=?][^}]*\}`)
)

func (a *application) resolve(secret string) (resolved string, err error) {
	if shellVariable.MatchString(secret) {
		return "", locales.E("manifest.shell_variable")
	}
	return variable.ReplaceAllStringFunc(secret, func(reference string) string {
		name := variable.FindStringSubmatch(reference)[1]
		value := a.Variable(name)
		if strings.TrimSpace(value) == "" {
			err = locales.E("manifest.unset_variable", "Name", name)
		}
		return value
	}), err
}

// parameters joins "parameters" and "env", and takes the secrets' values out.
// It returns nil if the file gives neither.
func (a *application) parameters(spec Integration, at yamlfile.Spot) (*[]models.Parameter, map[string]string, error) {
	if spec.Parameters == nil && spec.Env == nil {
		return nil, nil, nil
	}
	var all []models.Parameter
	secrets := map[string]string{}
	add := func(p Parameter, at yamlfile.Spot) (err error) {
		p.Type, p.From = cmp.Or(p.Type, models.TextParameter), cmp.Or(p.From, models.FromIntegration)
		p.Secret = p.Secret || catalog.LooksSecret(p.Name, p.Value)
		switch {
		case p.In == "":
			err = locales.E("manifest.missing", "Key", "in")
		case p.From != models.FromIntegration && p.Value != "":
			err = locales.E("manifest.value_not_used", "Name", p.Name)
		case p.Secret:
			secrets[p.Name], err = a.resolve(p.Value)
			p.Value = ""
		case variable.MatchString(p.Value):
			err = locales.E("manifest.variable_not_secret", "Name", p.Name)
		}
		all = append(all, models.Parameter(p))
		return at.Blame(err)
	}
	if spec.Parameters != nil {
		for index, p := range *spec.Parameters {
			if err := add(p, at.Key("parameters").Item(index)); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		value := spec.Env[name]
		p := Parameter{Name: name, In: models.InEnv, Value: value, Secret: variable.MatchString(value)}
		if err := add(p, at.Key("env").Key(name)); err != nil {
			return nil, nil, err
		}
	}
	return &all, secrets, nil
}
