package search

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The labelled sets lie beside the repository, not in it.
const dataFolder = "../../../shared/data/toolsearch"

type labelledTool struct{ ID, Name, Description, Server string }

type labelledQuery struct {
	Text     string
	Relevant []string
}

type labelledSet struct {
	tools   []labelledTool
	queries []labelledQuery
}

func TestBeatsStemmedBM25(t *testing.T) {
	// The baselines are nDCG@5 from the data's own bm25.py.
	for name, baseline := range map[string]struct{ all, heldOut float64 }{
		"toole":        {0.545, 0.537},
		"livemcpbench": {0.286, 0.249},
	} {
		t.Run(name, func(t *testing.T) {
			set := loadSet(t, name)
			index := New(set.documents())
			tuning, heldOut := set.halves()

			onTuning, _ := set.measure(index, tuning)
			onHeldOut, _ := set.measure(index, heldOut)
			onAll, recall := set.measure(index, set.queries)

			t.Logf("nDCG@5 tuning %.3f, held out %.3f, all %.3f; recall@10 %.3f", onTuning, onHeldOut, onAll, recall)
			assert.Greater(t, onAll, baseline.all)
			assert.Greater(t, onHeldOut, baseline.heldOut)
		})
	}
}

func TestEveryLabelledToolIsFoundByItsName(t *testing.T) {
	for _, name := range []string{"toole", "livemcpbench"} {
		documents := loadSet(t, name).documents()
		index := New(documents)
		for at, tool := range documents {
			first := index.Search(tool.Name, 1, nil)
			require.Len(t, first, 1, tool.Name)
			assert.Equal(t, tool.Name, documents[first[0]].Name)
			assert.Equal(t, []int{at}, index.Search(tool.Source+"_"+tool.Name, 1, nil), tool.Name)
		}
	}
}

func loadSet(t *testing.T, name string) labelledSet {
	return labelledSet{
		tools:   readLines[labelledTool](t, name+"-tools.jsonl"),
		queries: readLines[labelledQuery](t, name+"-queries.jsonl"),
	}
}

func readLines[Row any](t *testing.T, name string) []Row {
	file, err := os.Open(filepath.Join(dataFolder, name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the labelled data is not beside the repository: %v", err)
	}
	require.NoError(t, err)
	defer file.Close()

	var rows []Row
	for lines := json.NewDecoder(file); lines.More(); {
		var row Row
		require.NoError(t, lines.Decode(&row))
		rows = append(rows, row)
	}
	require.NotEmpty(t, rows)
	return rows
}

func (s labelledSet) documents() []Document {
	var documents []Document
	for _, tool := range s.tools {
		documents = append(documents, Document{Source: tool.Server, Name: tool.Name, Description: tool.Description})
	}
	return documents
}

// halves gives the odd lines, which weights may be tuned on, and the even ones.
func (s labelledSet) halves() (tuning, heldOut []labelledQuery) {
	for at, query := range s.queries {
		if at%2 == 0 {
			tuning = append(tuning, query)
		} else {
			heldOut = append(heldOut, query)
		}
	}
	return tuning, heldOut
}

// measure returns the mean nDCG@5, with binary gain, and the mean recall@10.
func (s labelledSet) measure(index *Index, queries []labelledQuery) (ndcg, recall float64) {
	gain := func(rank int) float64 { return 1 / math.Log2(float64(rank+2)) }
	for _, query := range queries {
		var ideal float64
		for rank := range min(5, len(query.Relevant)) {
			ideal += gain(rank)
		}
		for rank, document := range index.Search(query.Text, 10, nil) {
			if !slices.Contains(query.Relevant, s.tools[document].ID) {
				continue
			}
			recall += 1 / float64(len(query.Relevant))
			if rank < 5 {
				ndcg += gain(rank) / ideal
			}
		}
	}
	return ndcg / float64(len(queries)), recall / float64(len(queries))
}
