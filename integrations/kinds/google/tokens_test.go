package google

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer"
)

func searchTokens(d *desk, encoding tokenizer.Encoding) int {
	codec, err := tokenizer.Get(encoding)
	require.NoError(d.t, err)
	found := d.ok("mail_search", `{}`)
	require.Len(d.t, found.Get("mails.#.preview").Array(), 25)
	count, err := codec.Count(found.Raw)
	require.NoError(d.t, err)
	require.Less(d.t, count, 3000)
	return count
}

func TestASearchOf25MailsCostsUnder3000Tokens(t *testing.T) {
	d := newDesk(t)
	deliverMany(d, 30)
	searchTokens(d, tokenizer.Cl100kBase)
}

func BenchmarkMail(b *testing.B) {
	d := newDesk(b)
	deliverMany(d, 30)
	for b.Loop() {
		d.ok("mail_read", `{"ids":%s}`, texts(d.ok("mail_search", `{}`).Get("mails.#.id")))
	}
	b.ReportMetric(float64(len(d.asked()))/float64(b.N), "requests/op")
	for _, encoding := range []tokenizer.Encoding{tokenizer.Cl100kBase, tokenizer.O200kBase} {
		b.ReportMetric(float64(searchTokens(d, encoding)), string(encoding)+"-tokens")
	}
}
