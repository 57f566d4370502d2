package cards

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"errand/bot/message"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can set another

func TestFieldsReadAsTheArgumentsAre(t *testing.T) {
	call := &models.Call{
		Arguments: `{"id":9007199254740993,"text":"a\nb","tags":["x, y",1],"lines":[{"price":19.90}],"a":{"b":1},"a.b":2,"":3,` +
			`"none":null,"word":"null","empty":"","padded":" x","nothing":{},"to":["U1","U2"]}`,
		Shown: models.Shown{Names: map[string]string{"to[2]": "Ben"}},
	}
	assert.Equal(t, []message.Field{
		{Label: "id", Value: "9007199254740993"}, {Label: "text", Value: "a\nb"}, {Label: "tags", Value: `["x, y", 1]`}, {Label: "lines[1].price", Value: "19.90"},
		{Label: "a.b", Value: "1"}, {Label: `"a.b"`, Value: "2"}, {Label: `""`, Value: "3"},
		{Label: "none", Value: "null"}, {Label: "word", Value: `"null"`}, {Label: "empty", Value: `""`}, {Label: "padded", Value: `" x"`}, {Label: "nothing", Value: "{}"},
		{Label: "to[1]", Value: "U1"}, {Label: "to[2]", Value: "U2", Hint: "Ben"},
	}, Fields(call))
}

// drawValue returns any JSON value, and adds the text of each of its leaves, which all differ.
func drawValue(t *rapid.T, depth int, leaves *[]string) any {
	switch sort := rapid.IntRange(0, min(depth, 1)*3+1).Draw(t, "sort"); sort {
	case 0:
		*leaves = append(*leaves, fmt.Sprintf("9%019d", len(*leaves)))
		return json.Number((*leaves)[len(*leaves)-1])
	case 1:
		size := rapid.SampledFrom([]int{0, 10, 250, message.CardFieldRunes - 4, 2000}).Draw(t, "size")
		*leaves = append(*leaves, fmt.Sprintf("(%d)", len(*leaves))+strings.Repeat("ä", size))
		return (*leaves)[len(*leaves)-1]
	case 2:
		list := make([]any, rapid.IntRange(0, 6).Draw(t, "items"))
		for at := range list {
			list[at] = drawValue(t, depth-1, leaves)
		}
		return list
	}
	return drawObject(t, depth-1, leaves)
}

func drawObject(t *rapid.T, depth int, leaves *[]string) map[string]any {
	keys := rapid.OneOf(rapid.StringMatching(`[ab1.\[\]" ]{0,4}`), rapid.StringN(0, 3, -1), rapid.StringMatching(`k{98,102}`))
	object := map[string]any{}
	for _, key := range rapid.SliceOfNDistinct(keys, 0, 8, rapid.ID).Draw(t, "keys") {
		object[key] = drawValue(t, depth, leaves)
	}
	return object
}

func waiting(arguments string) *models.Call {
	return &models.Call{Row: models.Row{ID: "c1"}, State: models.Waiting, Arguments: arguments}
}

func holdEveryArgument(t *rapid.T, reader *access.View) {
	var leaves []string
	arguments, err := json.Marshal(drawObject(t, 3, &leaves))
	require.NoError(t, err)
	call := waiting(string(arguments))
	card, err := Card(models.Scope{}, reader, call)
	require.NoError(t, err)
	all := Everything(reader, call).Fields

	for _, leaf := range leaves {
		require.True(t, slices.ContainsFunc(all, func(f message.Field) bool { return strings.Contains(f.Value, leaf) }), "%.20s is not in Everything", leaf)
	}
	cut, labels := 0, map[string]bool{}
	for at, field := range all {
		require.False(t, labels[field.Label], "two values are called %s", field.Label)
		if labels[field.Label] = true; at >= len(card.Fields) || card.Fields[at] != field {
			cut++
		}
	}
	require.Equal(t, cut > 0, slices.ContainsFunc(card.Buttons, func(b message.Button) bool { return b.Action == message.ShowAll }))
	if cut > 0 {
		require.True(t, strings.HasPrefix(card.Status[0].Text, strconv.Itoa(cut)+" "), "%d are cut: %v", cut, card.Status)
	}

	total := 0
	for _, field := range card.Fields {
		for _, text := range []string{field.Label, field.Value, field.Hint} {
			require.True(t, utf8.ValidString(text))
			require.LessOrEqual(t, utf8.RuneCountInString(text), message.CardFieldRunes)
			total += utf8.RuneCountInString(text)
		}
	}
	require.LessOrEqual(t, total, message.CardRunes)
	require.LessOrEqual(t, len(card.Fields), message.CardFields)
}

func TestEveryArgumentIsShownWholeOrCountedAsCut(t *testing.T) {
	_, reader := newReader(t, "", locales.English)
	rapid.Check(t, func(t *rapid.T) { holdEveryArgument(t, reader) })
}

func BenchmarkCard(b *testing.B) {
	_, reader := newReader(b, "", locales.English)
	for _, lines := range []int{20, 200, 20_000} {
		call := waiting(`{"lines":[` + strings.Repeat(`{"sku":"A-1","count":2},`, lines) + `{}]}`)
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			for b.Loop() {
				_, err := Card(models.Scope{}, reader, call)
				require.NoError(b, err)
			}
		})
	}
}
