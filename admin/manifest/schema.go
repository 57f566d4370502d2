package manifest

import (
	"encoding/json"
	"reflect"
	"strings"

	"errand/locales"
	"errand/models/yamlfile"
)

// Schema returns the file's JSON Schema, for editors.
func Schema(lang locales.Lang) []byte {
	schema := yamlfile.Schema[File](func(of reflect.Type, key string) string {
		if name, ofREST := strings.CutPrefix(of.String(), "rest."); ofREST {
			return lang.T("schema.rest." + strings.ToLower(name) + "." + key)
		}
		return lang.T("schema." + strings.ToLower(of.Name()) + "." + key)
	})
	schema.Title = lang.T("manifest.schema_title")
	text, _ := json.MarshalIndent(schema, "", "  ") // plain data always encodes
	return append(text, '\n')
}
