package files

import (
	"regexp"
	"strings"

	"errand/models"
)

// HandlePrefix starts each handle.
const HandlePrefix = "errand-file:"

// Encoding is how a file's content is written into a tool's argument.
type Encoding string

// The encodings.
const (
	Base64  Encoding = "base64"
	DataURL Encoding = "data-url"
	Text    Encoding = "text"
)

// Handle stands for a file's content among a call's arguments.
func Handle(id models.ID, as Encoding) string { return HandlePrefix + string(id) + ":" + string(as) }

// ParseHandle reads a value that is a handle and nothing else.
func ParseHandle(value string) (id models.ID, as Encoding, ok bool) {
	rest, ok := strings.CutPrefix(value, HandlePrefix)
	name, encoding, _ := strings.Cut(rest, ":")
	as = Encoding(encoding)
	return models.ID(name), as, ok && strings.Trim(name, "0123456789abcdefghijklmnopqrstuvwxyz") == "" && (as == Base64 || as == DataURL || as == Text)
}

var handleLike = regexp.MustCompile(HandlePrefix + `[0-9a-z]{20}|^\s*` + HandlePrefix + `\S+\s*$`)

// MeantAsHandle tells a value with a handle, also a malformed one, from a text that only speaks of handles.
func MeantAsHandle(value string) bool { return handleLike.MatchString(value) }
