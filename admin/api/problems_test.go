package api

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/locales"
	"errand/models/incident"
)

func TestACodeNamesTheCause(t *testing.T) {
	reported := incident.Report("test", locales.E("api.no_route"))
	assert.Equal(t, "api.no_route", codeOf(reported))
	assert.Equal(t, "api.no_route", codeOf(locales.Join(reported, locales.T("api.not_found"))))
	assert.Equal(t, "incident.internal", codeOf(incident.Report("test", assert.AnError)))
}
