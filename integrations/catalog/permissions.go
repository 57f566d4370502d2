package catalog

import "errand/models"

// Permissions are an integration's, as the YAML file and templates write them.
type Permissions struct {
	Reads   models.Permission            `yaml:"reads,omitempty" of:"allow confirm always-confirm approve deny"`
	Actions models.Permission            `yaml:"actions,omitempty" of:"allow confirm always-confirm approve deny"`
	Tools   map[string]models.Permission `yaml:"tools,omitempty" of:"allow confirm always-confirm approve deny"`
}

// Stored returns them as they are read back from the store.
func (p Permissions) Stored() models.Permissions {
	if len(p.Tools) == 0 {
		p.Tools = nil
	}
	return models.Permissions(p)
}
