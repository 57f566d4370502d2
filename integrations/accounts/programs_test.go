package accounts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/models"
)

func TestAProgramStaysTheSameWhileOnlyItsSettingsChange(t *testing.T) {
	address := func(line string) string { return models.Connection{Command: strings.Fields(line)}.Address() }
	for change, same := range map[string]bool{
		"x --key {secret2} > x --token {secret3} --key {secret2} --verbose": true,
		"npx -y wiki --log debug > npx -y wiki --log=info -q":               true,
		"x > y":                      false,
		"npx -y wiki > npx -y other": false,
		"docker run --rm wiki > docker run --rm other":        false,
		"docker run --init a/wiki > docker run --init b/wiki": false,
		"x --host db > x --host=other":                        false,
		"x > x --to https://a.test":                           false,
		"x -hdb.test > x -hother.test":                        false,
	} {
		before, after, _ := strings.Cut(change, " > ")
		assert.Equal(t, same, SameHost(address(before), address(after)), change)
	}
}
