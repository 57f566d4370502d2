package openapi_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/llm/portable"
	"errand/integrations/rest/openapi"
)

var anything = regexp.MustCompile("")

type published struct {
	name       string
	text       []byte
	operations int
}

// The published documents lie beside the repository, not in it.
func publishedDocuments(t testing.TB) (all []published) {
	folder := cmp.Or(os.Getenv("ERRAND_OPENAPI_DATA"), "../../../../shared/data/openapi")
	index, err := os.ReadFile(filepath.Join(folder, "INDEX.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("ERRAND_OPENAPI_DATA names no folder with an INDEX.tsv")
	}
	table := csv.NewReader(bytes.NewReader(index))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		p := published{name: row[0]}
		p.operations, err = strconv.Atoi(row[6])
		require.NoError(t, err)
		p.text, err = os.ReadFile(filepath.Join(folder, p.name))
		require.NoError(t, err)
		if strings.HasSuffix(p.name, ".gz") {
			unpacked, err := gzip.NewReader(bytes.NewReader(p.text))
			require.NoError(t, err)
			p.text, err = io.ReadAll(unpacked)
			require.NoError(t, err)
		}
		all = append(all, p)
	}
	return all
}

// checkTools holds each tool to the providers' rules, and to JSON Schema's, without which no argument would be checked.
func checkTools(t testing.TB, d *openapi.Document) (largest int) {
	names := map[string]bool{}
	for _, op := range d.Operations {
		assert.False(t, names[op.Name], "%s is there twice", op.Name)
		names[op.Name] = true
		schema := op.Schema()
		largest = max(largest, len(schema))
		assert.NoError(t, llmfake.CheckSchema(portable.Reshape(schema).Schema), op.Name)
		parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
		require.NoError(t, err, op.Name)
		compiler := jsonschema.NewCompiler()
		compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return anything, nil })
		require.NoError(t, compiler.AddResource("tool:///schema", parsed))
		_, err = compiler.Compile("tool:///schema")
		assert.NoError(t, err, op.Name)
	}
	return largest
}

func TestPublishedDocumentsImportWhole(t *testing.T) {
	for _, p := range publishedDocuments(t) {
		t.Run(p.name, func(t *testing.T) {
			d, err := openapi.Read(t.Context(), openapi.Source{Text: p.text})
			require.NoError(t, err)
			assert.Empty(t, d.Skipped)
			assert.Equal(t, p.operations, len(d.Operations))
			largest := checkTools(t, d)
			assert.Less(t, largest, 48<<10)
			t.Logf("largest schema: %d bytes", largest)
		})
	}
}

func BenchmarkPublishedDocuments(b *testing.B) {
	for _, p := range publishedDocuments(b) {
		b.Run(p.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				d, err := openapi.Read(b.Context(), openapi.Source{Text: p.text})
				require.NoError(b, err)
				for _, op := range d.Operations {
					op.Tool()
				}
			}
		})
	}
}
