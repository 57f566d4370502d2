package search

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestSplitsWords(t *testing.T) {
	for text, want := range map[string]string{
		"list_open-pull.requests":      "list open pull requests",
		"getHTTPStatus":                "get http status",
		"listURLsByID":                 "list urls by id",
		"APIUsage":                     "api usage",
		"ec2DescribeV20":               "ec 2 describe v 20",
		"Größe ÄNDERN":                 "grosse andern",
		"cafe\u0301 café ＰＤＦ":          "cafe cafe pdf",
		"获取PDF文件名":                     "获取 pdf 文件 件名",
		"a\xffb":                       "a b",
		strings.Repeat("z", 65) + " x": "x",
	} {
		assert.Equal(t, strings.Fields(want), wordsOf(text), text)
	}
}

func FuzzWords(f *testing.F) {
	for _, seed := range []string{"getHTTPStatus2", "Größe ẞ İ", "获取PDF", "\u0301\xff", "ﷺ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := wordsOf(text)
		for _, word := range found {
			assert.NotEmpty(t, word)
			assert.True(t, utf8.ValidString(word), "%q", word)
			assert.Equal(t, strings.ToLower(word), word)
			assert.NotContains(t, word, " ", "the vocabulary separates words by spaces")
		}
		assert.Equal(t, append(found, "end"), wordsOf(text+" end"))
	})
}
