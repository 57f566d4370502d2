package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/locales"
)

// Text decodes a text file: by its byte order mark, or as UTF-8, or else as Windows-1252.
func Text(data []byte) (string, error) {
	content, err := plain(data)
	return content.Text, err
}

func plain(data []byte) (content Content, err error) {
	unmarked := encoding.Nop
	switch {
	case utf8.Valid(data), bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
	case isMostlyUTF8(data):
		unmarked, content.Caveat = unicode.UTF8, locales.T("files.bad_bytes")
	default:
		unmarked, content.Caveat = charmap.Windows1252, locales.T("files.guessed_encoding")
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if content.Text = strings.ToValidUTF8(string(decoded), "\uFFFD"); err != nil || isBinary(decoded) {
		return Content{}, ErrKind
	}
	return content, nil
}

// isMostlyUTF8 relies on other encodings seldom forming a valid sequence by chance.
func isMostlyUTF8(data []byte) bool {
	var valid, invalid int
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if data = data[size:]; size > 1 {
			valid++
		} else if r == utf8.RuneError {
			invalid++
		}
	}
	return valid > invalid
}

// isBinary spares the controls that logs and old exports hold, and the few stretches of NUL that a crash leaves.
func isBinary(text []byte) bool {
	const bytesPerStretch = 500
	stretches := 0
	for at, b := range text {
		if b > 0 && b < '\a' {
			return true
		}
		if b == 0 && (at == 0 || text[at-1] != 0) {
			stretches++
		}
	}
	return stretches > 1+len(text)/bytesPerStretch
}
