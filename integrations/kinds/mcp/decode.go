package mcp

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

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

// clean makes text fit for any database and any model.
func clean(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}

const maxExcerpt = 500

// excerpt shortens a server's words to one line. It cuts
// between words, as half of a secret would escape the masking.
func excerpt(text string) string {
	if len(text) > maxExcerpt {
		text = text[:max(0, strings.LastIndexAny(text[:maxExcerpt], " \n\","))] + "…"
	}
	return strings.Join(strings.Fields(clean(text)), " ")
}

var quotedQuery = regexp.MustCompile(`\?[^\s"'=?]+=[^\s"']*`)

// complaint is an excerpt for an error message. A server that repeats the
// request's URL must not carry its query into one.
func complaint(text string) string { return excerpt(quotedQuery.ReplaceAllString(text, "")) }
