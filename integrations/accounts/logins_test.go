package accounts

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/kind"
	"errand/models"
)

func TestAKeyIsMaskedInsideAHeaderAndAsAUserName(t *testing.T) {
	line := &Line{vault: &Vault{}, held: Held{Of: &models.Integration{}}}
	line.keys(Credentials{Username: "key-as-the-name", Secret: "X"}, Credentials{Values: map[string]string{
		kind.ToolSecret("a", "Authorization"): "Bearer after-a-word", kind.ToolSecret("a", "Cookie"): "lang=en; sid=in-a-cookie",
		kind.ToolSecret("b", kind.OwnUsername): "a-tools-own-key", kind.ToolSecret("b", kind.OwnSecret): "api_token",
		kind.ToolSecret("c", kind.OwnUsername): "service-account", kind.ToolSecret("c", kind.OwnSecret): "hunter2",
		kind.ToolSecret("d", "Authorization"): "Basic YW5hOmVuY29kZWQ=",
	}}, &models.Person{})
	assert.Equal(t, "[secret] [secret] [secret] [secret] [secret] service-account", line.Mask("key-as-the-name after-a-word in-a-cookie a-tools-own-key encoded service-account"))
}
