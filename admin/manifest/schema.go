package manifest

import (
	"encoding/json"
	"strings"

	"errand/locales"
	"errand/models/yamlfile"
)

// Schema returns the file's JSON Schema, for editors.
func Schema(lang locales.Lang) []byte {
	schema := yamlfile.Schema[File](func(of, key string) string { return lang.T("schema." + strings.ToLower(of) + "." + key) })
	schema.Title = lang.T("manifest.schema_title")
	text, _ := json.MarshalIndent(schema, "", "  ") // plain data always encodes
	return append(text, '\n')
}
