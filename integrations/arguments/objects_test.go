package arguments_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/arguments"
)

func TestHiddenArgumentsLeaveTheSchemaAndJoinTheCall(t *testing.T) {
	const properties = `"properties":{"z":{"const":9007199254740993},"tenant":{},"a":{}},"required":["tenant","z"]`
	const rest = `"properties":{"z":{"const":9007199254740993},"a":{}},"required":["z"]`
	values := map[string]json.RawMessage{"tenant": []byte(`"emea"`), "seat": []byte(`12`)}
	for closed, want := range map[string]string{
		``:                              `{"z":9007199254740993,"tenant":"emea","seat":12}`,
		`,"additionalProperties":false`: `{"z":9007199254740993,"tenant":"emea"}`,
	} {
		schema, takes := arguments.Without([]byte("{"+properties+closed+"}"), []string{"tenant", "seat"})
		assert.Equal(t, "{"+rest+closed+"}", string(schema))
		assert.Equal(t, want, string(arguments.With([]byte(`{"z":9007199254740993}`), takes, values)))
	}
}
