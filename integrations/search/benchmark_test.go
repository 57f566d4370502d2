package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

const benchmarkTools = 20_000

// prose draws made-up words with Zipf's distribution, as real text has it: a
// few are in most documents, and most are rare.
type prose struct {
	random     *rand.Rand
	zipf       *rand.Zipf
	vocabulary []string
}

func newProse() *prose {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 30_000)
	for at := range vocabulary {
		var word []byte
		for range 2 + random.IntN(3) {
			word = append(word, "bcdfghklmnprstvw"[random.IntN(16)], "aeiou"[random.IntN(5)])
		}
		vocabulary[at] = string(word) + []string{"", "", "s", "ing", "tion"}[random.IntN(5)]
	}
	return &prose{random, rand.NewZipf(random, 1.1, 4, uint64(len(vocabulary)-1)), vocabulary}
}

func (p *prose) words(count int, separator string) string {
	drawn := make([]string, count)
	for at := range drawn {
		drawn[at] = p.vocabulary[p.zipf.Uint64()]
	}
	return strings.Join(drawn, separator)
}

func (p *prose) tools(count int) []Document {
	documents := make([]Document, count)
	for at := range documents {
		var parameters []string
		for range p.random.IntN(7) {
			parameters = append(parameters, fmt.Sprintf(`%q:{"type":"string","description":%q}`, p.words(2, "_"), p.words(6, " ")))
		}
		documents[at] = Document{
			Source:      p.vocabulary[1000+at/100],
			Name:        p.words(2+p.random.IntN(3), "_"),
			Description: p.words(8, " ") + ". " + p.words(p.random.IntN(50), " "),
			Schema:      fmt.Appendf(nil, `{"type":"object","properties":{%s}}`, strings.Join(parameters, ",")),
		}
	}
	return documents
}

func BenchmarkSearch(b *testing.B) {
	text := newProse()
	index := New(text.tools(benchmarkTools))
	for _, length := range []int{3, 30, 1000} {
		queries := make([]string, 100)
		for at := range queries {
			queries[at] = text.words(length, " ")
		}
		b.Run(fmt.Sprintf("%d words", length), func(b *testing.B) {
			for at := 0; b.Loop(); at++ {
				index.Search(queries[at%len(queries)], 10, nil)
			}
		})
	}
	b.Run("all refused", func(b *testing.B) {
		query := text.words(30, " ")
		for b.Loop() {
			index.Search(query, 10, func(int) bool { return false })
		}
	})
}

func BenchmarkNew(b *testing.B) {
	for _, count := range []int{500, benchmarkTools} {
		b.Run(fmt.Sprintf("%d tools", count), func(b *testing.B) {
			documents := newProse().tools(count)
			before := liveBytes()
			var index *Index
			for b.Loop() {
				index = New(documents)
			}
			b.ReportMetric((liveBytes()-before)/1e6, "MB-kept")
			runtime.KeepAlive(index)
			runtime.KeepAlive(documents)
		})
	}
}

func liveBytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
