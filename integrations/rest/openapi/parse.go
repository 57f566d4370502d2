package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/locales"
	"errand/models/yamlfile"
)

// decode returns UTF-8 without a byte order mark.
func decode(text []byte) []byte {
	usual := encoding.Nop
	if !utf8.Valid(text) {
		usual = charmap.Windows1252
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(usual.NewDecoder()), text) // decoders replace what they cannot read
	return decoded
}

// toJSON takes JSON or YAML, and returns valid JSON.
func toJSON(text []byte) (string, error) {
	trimmed := bytes.TrimSpace(text)
	if bytes.HasPrefix(trimmed, fence) { // pasted from a chat or a README
		_, text, _ = bytes.Cut(bytes.TrimSuffix(trimmed, fence), []byte("\n"))
		trimmed = bytes.TrimSpace(text)
	}
	if len(trimmed) == 0 {
		return "", locales.E("openapi.empty")
	}
	if json.Valid(trimmed) {
		return string(trimmed), nil
	}
	// Comments and trailing commas. That parser has no limit of depth, and holds the whole tree.
	if len(trimmed) < 8<<20 && bytes.Count(trimmed, []byte("["))+bytes.Count(trimmed, []byte("{")) < 50_000 {
		if standard, err := hujson.Standardize(append(bytes.Clone(trimmed), '\n')); err == nil && json.Valid(standard) {
			return string(bytes.TrimSpace(standard)), nil
		}
	}
	converted, err := fromYAML(text)
	if err == nil || trimmed[0] != '{' {
		return converted, err
	}
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		return "", locales.E("openapi.syntax", "Line", 1+bytes.Count(text[:fault.Offset], []byte("\n")), "Cause", fault)
	}
	return "", err
}

var (
	fence     = []byte("```")
	yamlFault = regexp.MustCompile(`line (\d+): (.*)`)
)

func fromYAML(text []byte) (string, error) {
	// The parser holds the whole tree, so it gets no text that may have too many values.
	values := 0
	for _, mark := range []string{"\n", ": ", ",", "[", "- ", "? "} {
		values += bytes.Count(text, []byte(mark))
	}
	if values+max(0, bytes.Count(text, []byte("\r"))-bytes.Count(text, []byte("\r\n"))) > maxValues {
		return "", locales.E("openapi.too_complex")
	}
	var document yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(bytes.Map(printable, text))); document.Content == nil || document.Content[0].Tag == "!!null"; {
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return "", locales.E("openapi.empty")
		} else if err != nil {
			line, cause := "1", strings.TrimPrefix(err.Error(), "yaml: ")
			if match := yamlFault.FindStringSubmatch(cause); match != nil {
				line, cause = match[1], match[2]
			}
			if strings.Contains(cause, "cannot start any token") && bytes.Contains(text, []byte("\n\t")) {
				return "", locales.E("openapi.tabs", "Line", line)
			}
			return "", locales.E("openapi.syntax", "Line", line, "Cause", clip(cause, 200))
		}
	}
	converted, err := yamlfile.ToJSON(&document, min(20*len(text)+4<<20, 2*MaxBytes))
	if err != nil {
		return "", locales.E("openapi.alias_bomb")
	}
	return string(converted), nil
}

// printable drops the control characters that stray into descriptions, for which YAML refuses a whole file.
func printable(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7f && r < 0xa0 || r == 0xfffe || r == 0xffff {
		return -1
	}
	if r == '\u00a0' { // as text copied from a web page is indented
		return ' '
	}
	return r
}
