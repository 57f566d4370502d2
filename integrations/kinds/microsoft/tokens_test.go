package microsoft_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer"

	"errand/integrations/kinds/microsoft/graphfake"
)

// officeMail is made up, with the lengths that mail at work has.
var officeMail = []graphfake.Mail{
	{From: "Megan Bowen <megan.bowen@contoso.example>", Subject: "RE: Q1 budget review – updated figures for the board", Body: "Hi Ana, thanks for the quick turnaround. I have gone through the updated figures and have two questions about travel costs."},
	{From: "Jürgen Weißmüller <j.weissmueller@fabrikam-logistik.example>", Subject: "AW: Rahmenvertrag 2027 / Rückfragen zu Anlage 3", Body: "Sehr geehrte Frau Alvarez, vielen Dank für die Zusendung des Entwurfs. Zu Anlage 3 hat unsere Rechtsabteilung noch Rückfragen."},
	{From: "Northwind Billing <no-reply@billing.northwindtraders.example>", Subject: "Invoice INV-2027-004817 for December is ready", Body: "Your invoice INV-2027-004817 for EUR 12,480.00 is now available. Payment is due by 31 January 2027. View it in the portal.", Attachments: []graphfake.File{{Name: "invoice.pdf"}}},
	{From: "Priya Raghunathan <priya.raghunathan@contoso.example>", Subject: "FW: Customer escalation: delayed shipment to Rotterdam", Body: "Ana, could you take a look at this before our call tomorrow? The customer has been waiting since the 18th and wants a date."},
	{From: "Alex Wilber <alexw@contoso.example>", Subject: "Notes from Monday's planning meeting", Body: "Hello all, here are the notes and action items from today. Please add anything that I have missed by the end of the week.", Read: true},
}

func mailTokens(t testing.TB, x *tenant, encoding tokenizer.Encoding) int {
	result := x.result("mail_search", args{"query": "a"})
	codec, err := tokenizer.Get(encoding)
	require.NoError(t, err)
	count, err := codec.Count(result.Text)
	require.NoError(t, err)
	require.Contains(t, result.Text, "next_page")
	return count
}

func fullMailbox(t testing.TB) *tenant {
	x := newTenant(t)
	for i := range 30 {
		m := officeMail[i%len(officeMail)]
		m.Received = utc("2027-01-04T16:47").Add(-time.Duration(i) * 197 * time.Minute)
		x.Deliver(ana, m)
	}
	return x
}

func TestTwentyFiveMailsCostUnder3000Tokens(t *testing.T) {
	require.Less(t, mailTokens(t, fullMailbox(t), tokenizer.Cl100kBase), 3000)
}

// BenchmarkMail searches for 25 mails and reads them.
func BenchmarkMail(b *testing.B) {
	x := fullMailbox(b)
	var searches, reads []string
	for b.Loop() {
		var ids []string
		searches = x.sent(func() { ids = texts(x.call("mail_search", args{"query": "a"}), "items.#.id") })
		reads = x.sent(func() { x.call("mail_read", args{"id": ids[0], "more_ids": ids[1:25]}) })
	}
	b.ReportMetric(float64(len(searches)), "search-requests")
	b.ReportMetric(float64(len(reads)), "read-requests")
	for _, encoding := range []tokenizer.Encoding{tokenizer.Cl100kBase, tokenizer.O200kBase} {
		b.ReportMetric(float64(mailTokens(b, x, encoding)), fmt.Sprint(encoding, "-tokens"))
	}
	x.Fail(graphfake.Fault{Match: "translateExchangeIds", Times: 1, Status: http.StatusBadRequest})
	b.ReportMetric(float64(mailTokens(b, x, tokenizer.O200kBase)), "o200k_base-tokens-with-long-ids")
}
