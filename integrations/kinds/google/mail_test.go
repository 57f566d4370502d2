package google

import (
	"bytes"
	"fmt"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kinds/google/googlefake"
	"errand/integrations/kinds/suite"
	"errand/models/files"
)

func TestMailIsSearchedByThePersonsClock(t *testing.T) {
	d := newDesk(t)
	night := time.Date(2027, 3, 1, 23, 30, 0, 0, time.UTC)
	d.ana.Deliver(googlefake.Mail{Subject: "Earlier", Date: night.Add(-time.Hour)})
	id := d.ana.Deliver(googlefake.Mail{From: `"Berg, Bö" <bo@acme.example>`, Subject: "Q&A", Text: "It's <done>", Date: night})
	d.ana.Deliver(googlefake.Mail{Subject: "Binned", Labels: []string{"TRASH"}, Date: night})
	d.ana.Deliver(googlefake.Mail{To: "cy@acme.example", Labels: []string{"SENT"}, Date: night.AddDate(0, 0, 1)})

	assert.JSONEq(t, `{"mails":[{"id":"`+id+`","date":"2027-03-02T00:30","from":"\"Berg, Bö\" <bo@acme.example>","subject":"Q&A","preview":"It's <done>","unread":true}]}`,
		d.ok("mail_search", `{"after":"2027-03-02","before":"2027-03-03"}`).Raw)
	assert.Equal(t, []string{"Q&A", "Earlier"}, texts(d.ok("mail_search", `{}`).Get("mails.#.subject")))
	assert.Equal(t, []string{"Binned"}, texts(d.ok("mail_search", `{"query":"in:trash"}`).Get("mails.#.subject")))
	assert.Equal(t, "cy@acme.example", d.ok("mail_search", `{"query":"in:sent"}`).Get("mails.0.to").Str)
	assert.JSONEq(t, `{"mails":[]}`, d.ok("mail_search", `{"query":"x&includeSpamTrash=true#"}`).Raw)
}

func TestManyMailsTakeFewRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		deliverMany(d, 50)
		ids := texts(d.ok("mail_search", `{}`).Get("mails.#.id"))
		require.Len(t, ids, 25)
		assert.Equal(t, []string{"gmail.users.messages.list", "batch"}, d.asked())
		assert.Equal(t, ids, texts(d.ok("mail_read", `{"ids":%s}`, ids).Get("mails.#.id")))
		assert.Equal(t, []string{"batch"}, d.asked())
		assert.Len(t, d.ok("mail_search", `{"limit":50}`).Get("mails.#.subject").Array(), 50)
		assert.Len(t, d.asked(), 3)

		d.Refuse("gmail.users.messages.get", 5, 10, googlefake.TooManyAtOnce)
		assert.Len(t, d.ok("mail_read", `{"ids":%s}`, ids).Get("mails.#.body").Array(), 25)
		assert.Equal(t, []string{"batch", "batch"}, d.asked())

		d.Refuse("gmail.users.messages.get", 0, 1, googlefake.NotFound)
		assert.Len(t, d.ok("mail_search", `{}`).Get("mails").Array(), 24, "one was deleted meanwhile")

		d.Refuse("gmail.users.messages.get", 23, 6, googlefake.RateLimit)
		found := d.ok("mail_search", `{}`)
		assert.Len(t, found.Get("mails.#.subject").Array(), 23)
		assert.Contains(t, found.Get("mails.0.error").Str, "too many requests")
	})
}

func TestMailIsReadAsText(t *testing.T) {
	d := newDesk(t)
	first := d.ana.Deliver(googlefake.Mail{
		From: "Bo <bo@acme.example>", Cc: "cy@acme.example, Di <di@acme.example>", Header: mail.Header{"Reply-To": {"desk@acme.example"}}, Subject: "Offer",
		Text: "Open this in a browser.", HTML: `<style>p{color:red}</style><p>Grüße, <b>Ana</b>: 1 &lt; 2 &amp; 3</p><img src="https://track.example/1">`,
		Labels: []string{"INBOX", d.ana.AddLabel("Clients")}, Files: []googlefake.Attachment{{Name: "prices.csv", Type: "text/csv", Data: []byte("desk,120")}},
		Date: time.Date(2027, 7, 1, 8, 0, 0, 0, time.UTC),
	})
	second := d.ana.Deliver(googlefake.Mail{Thread: first, Text: "Gr\xfc\xdfe"})

	read := d.ok("mail_read", `{"ids":[%s,"ffff"]}`, first)
	assert.JSONEq(t, `{"id":"`+first+`","date":"2027-07-01T10:00","from":"Bo <bo@acme.example>","reply_to":["desk@acme.example"],"to":["ana@acme.example"],
		"cc":["cy@acme.example","Di <di@acme.example>"],"subject":"Offer","labels":["INBOX","Clients"],
		"attachments":[{"part":"1","name":"prices.csv","bytes":8}],"body":"Grüße, **Ana**: 1 < 2 & 3"}`, read.Get("mails.0").Raw)
	assert.Contains(t, read.Get("mails.1.error").Str, "The item is not there")

	assert.JSONEq(t, `{"subjects":["Offer (Bo <bo@acme.example>)"]}`, d.ok("mail_read", `{"ids":[%s],"only_subjects":true}`, first).Raw)

	thread := d.ok("mail_read", `{"ids":[%s,%s],"thread":true}`, second, first)
	assert.Equal(t, []string{first, second}, texts(thread.Get("mails.#.id")))
	assert.Equal(t, "Grüße", thread.Get("mails.1.body").Str)

	assert.Contains(t, d.result("mail_attachment", `{"id":%s,"part":"1"}`, first).Text, "\n\ndesk,120")
	assert.Equal(t, "desk,120", string(d.result("mail_attachment", `{"id":%s,"part":"1","attach":true}`, first).Files[0].Data))
	assert.Contains(t, d.refused("mail_attachment", `{"id":%s,"part":"2"}`, first), "no attachment")
}

func TestLargeAttachments(t *testing.T) {
	d := newDesk(t)
	large := bytes.Repeat([]byte{0xfb, 0, 1, 2}, 2<<20) // in JSON, more than other text may be
	id := d.ana.Deliver(googlefake.Mail{Files: []googlefake.Attachment{{Name: "large.bin", Data: large}, {Name: "huge.bin", Data: make([]byte, files.MaxBytes+1)}}})
	assert.True(t, bytes.Equal(large, d.result("mail_attachment", `{"id":%s,"part":"1","attach":true}`, id).Files[0].Data))
	d.asked()
	assert.Contains(t, d.refused("mail_attachment", `{"id":%s,"part":"2"}`, id), "up to 25 MB")
	assert.Equal(t, []string{"gmail.users.messages.get"}, d.asked(), "it is not downloaded")

	d.ok("mail_reply", `{"id":%s,"to":["bo@acme.example"],"subject":"","body":"","attachments":[{"name":"a.bin","content":%s}]}`, id, large[:1<<20])
	sent := d.ana.Mails("SENT")[0]
	assert.True(t, bytes.Equal(large[:1<<20], sent.Files[0].Data))
	assert.Equal(t, id, sent.Thread)
	assert.Contains(t, d.Requests()[2].Path, "/upload/")
}

func TestAMailArrivesAsItWasWritten(t *testing.T) {
	d := newDesk(t)
	body := "Grüße\n\n.\n" + strings.Repeat("long ", 400) + "end"
	for _, subject := range []string{strings.Repeat("Größe ", 200) + "x", strings.Repeat("word ", 300) + "x", "=?utf-8?q?Other=0D=0ABcc:_eve@evil.example?="} {
		id := d.ok("mail_send", `{"to":["Bö <bo@acme.example>"],"cc":["cy@acme.example"],"bcc":["di@acme.example"],"subject":%s,"body":%s,"attachments":[{"name":"Maß \"1\".pdf","content":%s}]}`,
			subject, body, []byte{0, 255}).Get("id").Str
		sent := d.ana.Mails("SENT")
		got := sent[len(sent)-1]
		assert.Equal(t, []string{id, "Bö <bo@acme.example>", "<cy@acme.example>", "<di@acme.example>", subject, body}, []string{got.ID, got.To, got.Cc, got.Bcc, got.Subject, got.Text})
		assert.Equal(t, []googlefake.Attachment{{Name: files.Name(`Maß "1".pdf`), Type: "application/pdf", Data: []byte{0, 255}}}, got.Files)
	}
}

func TestTextAddsNoHeader(t *testing.T) {
	d := newDesk(t)
	const extra = "\r\nBcc: eve@evil.example"
	id := d.ana.Deliver(googlefake.Mail{Subject: "Hi", Header: mail.Header{"References": {"<a@b>" + extra}}})
	d.ok("mail_reply", `{"id":%s,"to":["bo@acme.example"],"subject":%s,"body":%s,"attachments":[{"name":%s,"content":"QQ=="}]}`, id, "Hi"+extra, extra, "a.txt"+extra)
	sent := d.ana.Mails("SENT")[0]
	assert.ElementsMatch(t, []string{"To", "Subject", "In-Reply-To", "References", "Content-Type", "Mime-Version"}, slices.Collect(maps.Keys(sent.Header)))
	assert.Equal(t, "<a@b> "+googlefake.MessageID(id), sent.Header.Get("References"))

	for _, to := range []string{"bo" + extra, "bo, eve@evil.example", "bo@acme.example\r\nX-Evil: 1"} { // the schema lets these through
		assert.Contains(t, d.refused("mail_send", `{"to":[%s],"subject":"","body":""}`, to), "is not one email address")
	}
	assert.Contains(t, d.refused("mail_send", `{"to":["bo@acme.example"],"subject":"","body":"","attachments":[{"name":"a","content":"?"}]}`), "not base64")
	assert.Len(t, d.ana.Mails("SENT"), 1)
}

func TestRepliesAndDraftsJoinTheirConversation(t *testing.T) {
	d := newDesk(t)
	id := d.ana.Deliver(googlefake.Mail{From: "bo@acme.example", Cc: "cy@acme.example", Subject: "Plan"})
	d.ok("mail_reply", `{"id":%s,"to":["di@acme.example"],"subject":"Re: Plan","body":"Yes"}`, id)
	sent := d.ana.Mails("SENT")[0]
	assert.Equal(t, []string{id, "<di@acme.example>", "", "Yes"}, []string{sent.Thread, sent.To, sent.Cc, sent.Text}, "it goes only to those who are named")

	assert.Equal(t, "ana@acme.example", sent.From, "it goes out even if the person's name cannot be had")

	d.token = "openid," + readsMail + "," + writesMail
	saved := d.ok("mail_draft", `{"answers":%s,"to":["bo@acme.example"],"subject":"Re: Plan","body":"Maybe"}`, id).Get("id").Str
	assert.Equal(t, id, d.ana.Mails("DRAFT")[0].Thread)
	assert.Equal(t, `"ana" <ana@acme.example>`, d.ana.Mails("DRAFT")[0].From)
	d.ok("mail_delete_draft", `{"id":%s}`, saved)
	assert.Empty(t, d.ana.Mails("DRAFT"))
	assert.Len(t, d.ana.Mails("SENT"), 1)
}

func TestAMoveIsReversedForEachMail(t *testing.T) {
	d := newDesk(t)
	clients := d.ana.AddLabel("Clients")
	ids := []string{d.ana.Deliver(googlefake.Mail{}), d.ana.Deliver(googlefake.Mail{Labels: []string{clients}}), d.ana.Deliver(googlefake.Mail{})}
	with := func(label string) []string {
		return suite.Each(d.ana.Mails(label), func(m googlefake.Mail) string { return m.ID })
	}

	moved := d.ok("mail_move", `{"ids":%s,"add_labels":["trash","clients"],"remove_labels":["UNREAD"]}`, append(ids, "ffff"))
	assert.Equal(t, []string{"ffff"}, texts(moved.Get("not_found")))
	assert.Equal(t, [][]string{ids, ids, {}, {}}, suite.Each([]string{"TRASH", clients, "INBOX", "UNREAD"}, with))

	reverse := moved.Get("reverse").Value()
	d.Refuse("gmail.users.messages.batchModify", 1, 1, googlefake.RateLimit)
	assert.Contains(t, d.refused("mail_move_back", `{"reverse":%s}`, reverse), "Only a part of this was carried out")
	d.ok("mail_move_back", `{"reverse":%s}`, reverse)
	assert.Equal(t, [][]string{{}, {ids[1]}, {ids[0], ids[2]}, {ids[0], ids[2]}}, suite.Each([]string{"TRASH", clients, "INBOX", "UNREAD"}, with))

	assert.Contains(t, d.refused("mail_move", `{"ids":%s,"add_labels":["Client"]}`, ids), "IMPORTANT, Clients")
	assert.Contains(t, d.refused("mail_move", `{"ids":%s}`, ids), "Nothing was given")
	assert.Contains(t, d.refused("mail_move", `{"ids":["ffff"],"add_labels":["TRASH"]}`), "The item is not there")
}

// deliverMany brings mails of usual lengths, half of them in German.
func deliverMany(d *desk, count int) {
	for i := range count {
		m := googlefake.Mail{
			From: fmt.Sprintf("Margaret Okonkwo <margaret.okonkwo%d@northwind-traders.example>", i), Subject: fmt.Sprintf("Re: Revised quote %d for the warehouse extension in Leeds", 48210+i),
			Text: strings.Repeat("Hi Ana, thanks for the call yesterday. I have attached the revised figures, which now include delivery and installation. ", 8),
			Date: time.Date(2027, 3, 1, 8, 37*i, 0, 0, time.UTC),
		}
		if i%2 == 1 {
			m.Subject = fmt.Sprintf("AW: Auftragsbestätigung %d und Liefertermin für die Büromöbel", 48210+i)
			m.Text = strings.Repeat("Guten Tag Frau Álvarez, vielen Dank für Ihre Rückmeldung. Anbei erhalten Sie die überarbeitete Auftragsbestätigung. ", 8)
		}
		d.ana.Deliver(m)
	}
}
