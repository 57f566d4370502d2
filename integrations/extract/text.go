package extract

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes a text file: by its byte order mark, or as UTF-8, or else as Windows-1252.
func Text(data []byte) (string, error) {
	var unmarked encoding.Encoding = charmap.Windows1252
	if utf8.Valid(data) {
		unmarked = encoding.Nop
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if text := string(decoded); err == nil && !strings.ContainsFunc(text, isBinary) {
		return text, nil
	}
	return "", ErrKind
}

// isBinary spares the controls that logs and old exports hold.
func isBinary(r rune) bool { return r < '\a' }
