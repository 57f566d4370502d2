package microsoft_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
	"errand/integrations/kinds/microsoft/graphfake"
)

func mailSearch(t *testing.T, x *tenant) {
	x.Deliver(ana, graphfake.Mail{From: "Ben Braun <" + ben + ">", Subject: "Budget draft", Body: "<p>First\u200c figures</p>", Received: utc("2027-01-03T22:30"), Read: true})
	x.Deliver(ana, graphfake.Mail{From: outsider, Subject: "Draft budget", Received: utc("2027-01-03T23:30"), Attachments: []graphfake.File{{Name: "a"}}})
	x.Deliver(ana, graphfake.Mail{From: ana, To: []string{cy, ben}, Subject: "Lunch", Folder: "Sent Items", Received: utc("2027-01-05T10:00"), Read: true})
	x.Deliver(ana, graphfake.Mail{From: cy, Subject: "Plan", Folder: "Inbox/Projects/2027", Received: utc("2026-12-01T10:00"), Read: true})
	for _, c := range []struct {
		given args
		want  string
	}{
		{args{}, "Lunch,Draft budget,Budget draft,Plan"},
		{args{"folder": "Inbox"}, "Draft budget,Budget draft"},
		{args{"folder": "2027"}, "Plan"},
		{args{"query": "draft budget"}, "Draft budget,Budget draft"},
		{args{"query": `"draft budget"`}, "Draft budget"},
		{args{"from": "Ben Braun", "subject": "budget"}, "Budget draft"},
		{args{"to": cy}, "Lunch"},
		{args{"after": "2027-01-04", "before": "2027-01-05"}, "Draft budget"}, // the day begins in Berlin
		{args{"query": "budget", "after": "2027-01-04"}, "Draft budget"},
		{args{"query": "budget", "before": "2027-01-04"}, "Budget draft"},
		{args{"unread": true, "has_attachments": true}, "Draft budget"},
		{args{"query": "budget", "unread": true}, "Draft budget"},
		{args{"query": "budget", "has_attachments": true}, "Draft budget"},
	} {
		require.Equal(t, c.want, strings.Join(texts(x.call("mail_search", c.given), "items.#.subject"), ","), c.given)
	}
	line := x.call("mail_search", args{"query": "figures"}).Get("items.0")
	id := line.Get("id").Str
	require.JSONEq(t, `{"id":"`+id+`","date":"2027-01-03T23:30","from":"Ben Braun <ben@contoso.example>","subject":"Budget draft","preview":"First figures"}`, line.Raw)
	require.Len(t, id, 33)
	require.Equal(t, cy+", …", x.call("mail_search", args{"folder": "sentitems"}).Get("items.0.to").Str)

	x.Fail(graphfake.Fault{Match: "translateExchangeIds", Times: 1, Status: http.StatusBadRequest})
	long := x.call("mail_search", args{"query": "figures"}).Get("items.0.id").Str
	require.Len(t, long, 152)
	require.Equal(t, id, x.call("mail_read", args{"id": long}).Get("id").Str)
	x.refused("mail_search", args{"folder": "Nowhere"}, "/Inbox/Projects/2027")
	x.refused("mail_search", args{"after": "yesterday"}, "no date or time")
}

func mailRead(t *testing.T, x *tenant) {
	id := x.Deliver(ana, graphfake.Mail{
		From: ben, Cc: []string{cy}, Subject: "Offer", Received: utc("2027-07-01T10:00"), Attachments: []graphfake.File{{Name: "offer.pdf", Size: 1234}},
		Body: `<html><head><style>p{}</style></head><body><p>Hello <b>Ana</b></p><img src="https://track.example/1">` + strings.Repeat("<p>And so on.</p>", 400) + "<p>The end.</p></body></html>",
	})
	result := x.result("mail_read", args{"id": id})
	require.Contains(t, result.Text, `"date":"2027-07-01T12:00","from":"ben@contoso.example","to":["ana@contoso.example"],"cc":["cy.o'neil@contoso.example"],"subject":"Offer","attachments":[{"number":1,"name":"offer.pdf","bytes":1234}]`)
	require.Contains(t, result.Text, `"body":"Hello **Ana**\n\nAnd so on.`)
	require.Contains(t, result.Text, "The end.")
	require.Equal(t, "Offer", result.Links[0].Title)

	var more, subjects []string
	for i := range 23 {
		subjects = append(subjects, fmt.Sprint("Mail ", i))
		more = append(more, x.Deliver(ana, graphfake.Mail{From: ben, Subject: subjects[i]}))
	}
	given := args{"id": id, "more_ids": append(more, id[:len(id)-4]+"ZZZZ")}
	read := func() {
		got := x.call("mail_read", given)
		require.Equal(t, subjects, texts(got, "items.#.subject")[1:])
		require.Contains(t, got.Get("items.0.note").Str, "is cut")
		require.Contains(t, got.Get("items.24.error").Str, "deleted or moved")
	}
	require.Equal(t, []string{"POST /$batch", "POST /$batch"}, x.sent(read))
	x.Fail(graphfake.Fault{After: 17, Times: 6})
	before := len(x.Exchanges())
	require.Len(t, x.sent(read), 3, "the throttled parts of both batches go again in one")
	require.Len(t, x.Exchanges()[before:], 3+25+6)

	x.Fail(graphfake.Fault{Match: more[0], Times: 3})
	got := x.call("mail_read", given)
	require.Contains(t, got.Get("items.1.error").Str, "too many requests")
	require.Equal(t, "Mail 1", got.Get("items.2.subject").Str)
	x.Fail(graphfake.Fault{After: 22, Times: 1, Status: http.StatusUnauthorized})
	_, err := x.try("mail_read", given)
	require.ErrorIs(t, err, kind.ErrUnauthorized)
}

func attachments(t *testing.T, x *tenant) {
	given := args{"id": x.Deliver(ana, graphfake.Mail{From: ben, Attachments: []graphfake.File{
		{Name: "list.csv", Data: []byte("a,b\n1,2")}, {Name: "film.mp4", Size: 90 << 20}, {Name: "Plan.docx", Linked: true}, {Name: "a.bin", Data: []byte{0, 1, 2, 0}},
	}})}
	require.Contains(t, x.result("mail_attachment", given.with("number", 1)).Text, "a,b\n1,2")
	require.Equal(t, []kind.File{{Name: "a.bin", Data: []byte{0, 1, 2, 0}}}, x.result("mail_attachment", given.with("number", 4, "download", true)).Files)
	require.Len(t, x.sent(func() { x.refused("mail_attachment", given.with("number", 2), "up to 25 MB") }), 1, "it is not asked for")
	x.refused("mail_attachment", given.with("number", 3), "only a link")
	x.refused("mail_attachment", given.with("number", 5), "the mail has 4")
}

var hello = args{"to": []string{ben}, "subject": "Hello", "body": "Hello"}

func sending(t *testing.T, x *tenant) {
	require.Equal(t, []string{"POST /me/sendMail"}, x.sent(func() {
		x.call("mail_send", args{
			"to": []string{"Ben <" + ben + ">"}, "cc": []string{cy}, "bcc": []string{outsider}, "subject": "Hi\r\nBcc: x@y.example", "body": "1 < 2\nBye",
			"attachments": []args{file("a.txt", []byte("one"))},
		})
	}))
	sent := x.Mails(ana, "Sent Items")[0]
	require.Equal(t, graphfake.Mail{
		From: ana, To: []string{ben}, Cc: []string{cy}, Bcc: []string{outsider}, Subject: "Hi Bcc: x@y.example", Body: "1 < 2\nBye",
		Attachments: []graphfake.File{{Name: "a.txt", Data: []byte("one")}}, Received: sent.Received, Read: true,
	}, sent)
	require.Empty(t, x.sent(func() {
		x.refused("mail_send", hello.with("cc", []string{"ben, " + outsider}), "not one email address")
		x.refused("mail_send", hello.with("to", []string{"ben\r\nBcc: " + outsider}), "not one email address")
		x.refused("mail_draft", hello.with("attachments", []args{{"name": "a", "content": "?"}}), "not base64")
	}))

	draft := x.call("mail_draft", hello)
	require.True(t, x.call("mail_read", args{"id": draft.Get("id").Str}).Get("draft").Bool())
	x.call("mail_move", args{"id": draft.Get("id").Str, "folder": "deleteditems"})
	require.Empty(t, x.Mails(ana, "Drafts"))
	require.Len(t, x.Mails(ana, "Sent Items"), 1)
}

func replies(t *testing.T, x *tenant) {
	id := x.Deliver(ana, graphfake.Mail{From: outsider, Cc: []string{cy}, Subject: "Question", Body: "<p>When?</p>"})
	x.call("mail_reply", hello.with("id", id, "quote", true, "subject", "RE: Question", "body", "<b>Now</b>\nAna", "attachments", []args{file("a.txt", []byte("one"))}))
	sent := x.Mails(ana, "Sent Items")[0]
	require.Equal(t, []string{ben}, sent.To, "only those who were named get it")
	require.Empty(t, sent.Cc)
	require.Equal(t, "Question", sent.InReplyTo)
	require.Regexp(t, `<body dir="ltr"><div>&lt;b&gt;Now&lt;/b&gt;<br>Ana</div><hr>.*<p>When\?</p>`, sent.Body)
	require.Len(t, sent.Attachments, 1)

	x.call("mail_reply", hello.with("id", id, "subject", "Unquoted", "attachments", []args{{"name": "a.csv", "text": "ä;1"}}))
	all := x.Mails(ana, "Sent Items")
	sent = all[slices.IndexFunc(all, func(m graphfake.Mail) bool { return m.Subject == "Unquoted" })]
	require.Equal(t, []string{"Hello", "Question", "ä;1"}, []string{sent.Body, sent.InReplyTo, string(sent.Attachments[0].Data)}, "only what the card showed is sent")

	x.call("mail_draft", hello.with("reply_to_id", x.Deliver(ana, graphfake.Mail{From: ben, Subject: "Plain", Body: "When?"})))
	require.Regexp(t, `(?s)^Hello\n.*When\?$`, x.Mails(ana, "Drafts")[0].Body)
	x.refused("mail_reply", hello.with("id", ""), "is no id")
}

func largeMail(t *testing.T, x *tenant) {
	large := append(bytes.Repeat([]byte("0123456789abcdef"), 3<<16), "the second piece"...)
	x.call("mail_send", hello.with("attachments", []args{file("small.txt", []byte("one")), file("large.txt", large)}))
	got := x.Mails(ana, "Sent Items")[0].Attachments
	require.Equal(t, "one", string(got[0].Data))
	require.True(t, bytes.Equal(large, got[1].Data))
}

func unfinishedMail(t *testing.T, x *tenant) {
	given := hello.with("id", x.Deliver(ana, graphfake.Mail{From: ben}), "attachments", []args{file("a.txt", []byte("one"))})
	x.Fail(graphfake.Fault{Match: "/attachments", Times: 1, Status: http.StatusInternalServerError})
	x.refused("mail_reply", given, "No mail was sent. An unfinished draft is in Drafts (id ~")
	x.Fail(graphfake.Fault{Match: "/send", Times: 1})
	x.refused("mail_reply", given, "The mail was not sent. It is in Drafts (id ~")
	require.Empty(t, x.Mails(ana, "Sent Items"))
	require.Len(t, x.Mails(ana, "Drafts"), 2)
}

func moving(t *testing.T, x *tenant) {
	x.Deliver(ana, graphfake.Mail{Folder: "Archive/Projects"})
	x.Deliver(ana, graphfake.Mail{From: ben, Subject: "Plan", Folder: "Inbox/Projects"})
	id := x.call("mail_search", args{"query": "plan"}).Get("items.0.id").Str
	got := x.call("mail_move", args{"id": id, "folder": "deleteditems"})
	require.JSONEq(t, `{"id":"`+id+`","subject":"Plan","folder":"/Deleted Items","previous_folder":"/Inbox/Projects"}`, got.Raw)
	x.refused("mail_move", args{"id": id, "folder": "projects"}, "Several folders")
	x.call("mail_move", args{"id": id, "folder": got.Get("previous_folder").Str})
	require.Len(t, x.Mails(ana, "Inbox/Projects"), 1)
}

func sharedMailbox(t *testing.T, x *tenant) {
	x.Deliver(support, graphfake.Mail{From: outsider, Subject: "Help", Attachments: []graphfake.File{{Name: "log.txt", Data: []byte("boom")}}})
	require.Empty(t, x.call("mail_search", args{}).Get("items").Array())
	ref := args{"mailbox": support, "id": x.call("mail_search", args{"mailbox": support, "query": "help"}).Get("items.0.id").Str}
	require.Equal(t, "Help", x.call("mail_read", ref.with("more_ids", []any{ref["id"]})).Get("items.1.subject").Str)
	require.Contains(t, x.result("mail_attachment", ref.with("number", 1)).Text, "boom")
	x.call("mail_reply", hello.with("mailbox", support, "id", ref["id"]))
	x.call("mail_send", hello.with("mailbox", support))
	require.Equal(t, support, x.call("mail_move", ref.with("folder", "archive")).Get("mailbox").Str)
	require.Len(t, x.Mails(support, "Sent Items"), 2)
	x.refused("mail_search", args{"mailbox": ben}, "Access is denied")
}
