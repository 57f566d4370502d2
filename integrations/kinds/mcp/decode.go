package mcp

import (
	"encoding/json"
	"errors"

	"errand/locales"
)

// decode reads a result leniently: a member of the wrong type stays empty.
func decode[T any](raw json.RawMessage, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(raw, &value)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return value, locales.E("mcp.nonsense")
	}
	return value, nil
}
