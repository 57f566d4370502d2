package microsoft

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
	"errand/locales"
	"errand/models/files"
)

func mailTools() []suite.Tool {
	keep := []string{"Mail.ReadWrite", "Mail.ReadWrite.Shared"}
	send := append([]string{"Mail.Send", "Mail.Send.Shared"}, keep...)
	return []suite.Tool{
		suite.Read(suite.About{Name: "mail_search", Title: locales.T("microsoft.mail_search"), Scopes: keep,
			Description: "Lists or searches Outlook email, newest first. Every given condition must hold. For the latest messages, give folder inbox alone."}, searchMail),
		suite.Read(suite.About{Name: "mail_read", Title: locales.T("microsoft.mail_read"), Scopes: keep,
			Description: "Reads Outlook email as text, with recipients and a list of attachments. Read several in one call."}, readMail),
		suite.Read(suite.About{Name: "mail_attachment", Title: locales.T("microsoft.mail_attachment"), Scopes: keep,
			Description: "Reads an email's attachment (PDF, Word, Excel, PowerPoint, text or a picture), or downloads it."}, readAttachment),
		suite.Action(suite.About{Name: "mail_draft", Title: locales.T("microsoft.mail_draft"), Scopes: keep,
			Description: "Saves an email or a reply in Drafts, for the person to send from Outlook. Sends nothing."}, draftMail),
		suite.Action(suite.About{Name: "mail_send", Title: locales.T("microsoft.mail_send"), Scopes: send,
			Description: "Sends a new email from Outlook."}, sendMail),
		suite.Action(suite.About{Name: "mail_reply", Title: locales.T("microsoft.mail_reply"), Scopes: send,
			Description: "Replies to an email in its thread. It goes to exactly the recipients that you name: take them from mail_read (reply_to or from; for reply-all also to and cc). To forward its text, name others and set quote."}, replyToMail),
		suite.Action(suite.About{Name: "mail_move", Title: locales.T("microsoft.mail_move"), Scopes: keep,
			Description: "Moves an email or a draft to another folder: to file, archive or delete it (deleteditems)."}, moveMail),
	}
}

type message struct {
	ID, Subject, BodyPreview, WebLink, ParentFolderID  string
	From                                               recipient
	ToRecipients, CcRecipients, BccRecipients, ReplyTo []recipient
	ReceivedDateTime                                   time.Time
	IsRead, IsDraft, HasAttachments                    bool
	Body                                               itemBody
	Attachments                                        []attachment
}

type attachment struct {
	Type     string `json:"@odata.type"`
	ID, Name string
	Size     int64
	IsInline bool
}

type mailQuery struct {
	Query          string `json:"query,omitempty" jsonschema:"Words or \"phrases\" in the subject, body or sender. No operators."`
	From           string `json:"from,omitempty" jsonschema:"A name or an address."`
	To             string `json:"to,omitempty" jsonschema:"A name or an address."`
	Subject        string `json:"subject,omitempty"`
	After          string `json:"after,omitempty" jsonschema:"Received on or after this date or local time, as 2027-01-31 or 2027-01-31T14:30."`
	Before         string `json:"before,omitempty" jsonschema:"Received before this date or local time."`
	Unread         bool   `json:"unread,omitempty"`
	HasAttachments bool   `json:"has_attachments,omitempty"`
	Folder         string `json:"folder,omitempty" jsonschema:"inbox, sentitems, drafts, archive, deleteditems, junkemail, or a folder's name. Default: all."`
	InMailbox
	suite.Paging
}

type mailLine struct {
	ID      string `json:"id"`
	Date    string `json:"date"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Subject string `json:"subject"`
	Preview string `json:"preview,omitempty"`
	Unread  bool   `json:"unread,omitempty"`
	Files   bool   `json:"attachments,omitempty"`
}

func searchMail(ctx context.Context, c *suite.Call, q mailQuery) (none listing[mailLine], err error) {
	box, err := q.open(c)
	if err != nil {
		return none, err
	}
	r := get(box.root+"/messages", "$select", "id,receivedDateTime,from,toRecipients,subject,bodyPreview,isRead,isDraft,hasAttachments", "$top", strconv.Itoa(q.Size()))
	keep, err := q.narrow(c, r)
	if err != nil {
		return none, err
	}
	if q.Folder != "" {
		folder, err := findFolder(ctx, box, q.Folder, nil)
		if err != nil {
			return none, err
		}
		r.URL = box.root + "/mailFolders/" + suite.Segment(folder) + "/messages"
	}
	found, next, err := page(ctx, box, r, q.Page, keep)
	if err != nil {
		return none, err
	}
	if r.Query.Has("$search") {
		shorten(ctx, box, found)
	}
	return listed(suite.Each(found, func(m message) mailLine {
		line := mailLine{ID: short(m.ID), Date: c.Local(m.ReceivedDateTime), From: m.From.String(), Subject: suite.Preview(m.Subject, 120), Preview: suite.Preview(m.BodyPreview, 80), Unread: !m.IsRead, Files: m.HasAttachments}
		if (m.IsDraft || strings.EqualFold(q.Folder, "sentitems")) && len(m.ToRecipients) > 0 {
			if line.From, line.To = "", m.ToRecipients[0].String(); len(m.ToRecipients) > 1 {
				line.To += ", …"
			}
		}
		return line
	}), next).in(c), nil
}

// narrow adds the conditions to a request. Graph takes no filter beside a search, whose dates are whole days in a zone
// that it does not name. So a search asks for a day more at each end, and keep does the rest.
func (q mailQuery) narrow(c *suite.Call, r suite.Request) (keep func(message) bool, err error) {
	after, before := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), time.Time{}
	if q.After != "" {
		if after, _, err = c.Time(q.After); err != nil {
			return nil, err
		}
	}
	if q.Before != "" {
		if before, _, err = c.Time(q.Before); err != nil {
			return nil, err
		}
	}
	var search kql
	search.words("", q.Query)
	search.words("from:", q.From)
	search.words("to:", q.To)
	search.words("subject:", q.Subject)
	searching := len(search.terms) > 0 || search.wordless != ""
	filter := []string{"receivedDateTime ge " + after.UTC().Format(time.RFC3339)} // what is sorted by must come first
	if q.After != "" {
		search.terms = append(search.terms, "received>="+after.UTC().AddDate(0, 0, -1).Format(time.DateOnly))
	}
	if q.Before != "" {
		filter = append(filter, "receivedDateTime lt "+before.UTC().Format(time.RFC3339))
		search.terms = append(search.terms, "received<="+before.UTC().AddDate(0, 0, 1).Format(time.DateOnly))
	}
	if q.HasAttachments {
		filter, search.terms = append(filter, "hasAttachments eq true"), append(search.terms, "hasAttachments:true")
	}
	if q.Unread {
		filter = append(filter, "isRead eq false")
	}
	if !searching {
		r.Query.Set("$filter", strings.Join(filter, " and "))
		r.Query.Set("$orderby", "receivedDateTime desc")
		return nil, nil
	}
	text, err := search.query()
	r.Query.Set("$search", `"`+strings.ReplaceAll(text, `"`, `\"`)+`"`)
	return func(m message) bool {
		return !m.ReceivedDateTime.Before(after) && (before.IsZero() || m.ReceivedDateTime.Before(before)) && (!q.Unread || !m.IsRead)
	}, err
}

// shorten swaps a search's ids, which are five times as long and end with a move, for lasting ones. Where Graph will not, the long ones work too.
func shorten(ctx context.Context, box sender, found []message) {
	request := struct {
		InputIDs []string `json:"inputIds"`
		Source   string   `json:"sourceIdType"`
		Target   string   `json:"targetIdType"`
	}{Source: "restId", Target: "restImmutableEntryId"}
	for _, m := range found {
		if !strings.HasPrefix(m.ID, immutable) {
			request.InputIDs = append(request.InputIDs, m.ID)
		}
	}
	if len(request.InputIDs) == 0 {
		return
	}
	r := post(box.root+"/translateExchangeIds", request)
	r.Reads = true
	translated, _ := fetch[collection[struct{ SourceID, TargetID string }]](ctx, box, r)
	for _, pair := range translated.Value {
		if i := slices.IndexFunc(found, func(m message) bool { return m.ID == pair.SourceID }); i >= 0 && pair.TargetID != "" {
			found[i].ID = pair.TargetID
		}
	}
}

type mailRef struct {
	ID string `json:"id" jsonschema:"The email's id."`
	InMailbox
}

func (ref mailRef) locate(c *suite.Call) (box sender, path string, err error) {
	if box, err = ref.open(c); err == nil {
		path, err = under(box.root+"/messages", ref.ID)
	}
	return box, path, err
}

type mailsRef struct {
	mailRef
	MoreIDs []string `json:"more_ids,omitempty" max:"49" jsonschema:"Further emails to read. Long ones are then cut."`
}

type mailView struct {
	ID          string           `json:"id"`
	Error       string           `json:"error,omitempty"`
	Mailbox     string           `json:"mailbox,omitempty"`
	Date        string           `json:"date,omitempty"`
	From        string           `json:"from,omitempty"`
	ReplyTo     []string         `json:"reply_to,omitempty"`
	To          []string         `json:"to,omitempty"`
	Cc          []string         `json:"cc,omitempty"`
	Bcc         []string         `json:"bcc,omitempty"`
	Subject     string           `json:"subject,omitempty"`
	Draft       bool             `json:"draft,omitempty"`
	Attachments []attachmentLine `json:"attachments,omitempty"`
	Link        string           `json:"link,omitempty"`
	Body        string           `json:"body,omitempty"`
	Note        string           `json:"note,omitempty"`
}

type attachmentLine struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	Inline bool   `json:"inline,omitempty"`
}

func (m message) view(c *suite.Call) mailView {
	view := mailView{
		ID: short(m.ID), Date: c.Local(m.ReceivedDateTime), From: m.From.String(), ReplyTo: suite.Each(m.ReplyTo, recipient.String),
		To: suite.Each(m.ToRecipients, recipient.String), Cc: suite.Each(m.CcRecipients, recipient.String), Bcc: suite.Each(m.BccRecipients, recipient.String),
		Subject: m.Subject, Draft: m.IsDraft, Body: m.Body.text(),
	}
	for i, a := range m.Attachments {
		view.Attachments = append(view.Attachments, attachmentLine{i + 1, a.Name, a.Size, a.IsInline})
	}
	return view
}

const attachmentFields = "attachments($select=id,name,size,isInline)" // without it, their bytes come along

func readMail(ctx context.Context, c *suite.Call, ref mailsRef) (any, error) {
	box, err := ref.open(c)
	if err != nil {
		return nil, err
	}
	ids := append([]string{ref.ID}, ref.MoreIDs...)
	reads := make([]suite.Request, len(ids))
	for i, id := range ids {
		path, err := under(box.root+"/messages", id)
		if err != nil {
			return nil, err
		}
		reads[i] = get(path, "$select", "id,receivedDateTime,from,replyTo,toRecipients,ccRecipients,bccRecipients,subject,isDraft,body,webLink", "$expand", attachmentFields)
	}
	if len(reads) == 1 {
		m, err := fetch[message](ctx, box, reads[0])
		view := m.view(c)
		view.Mailbox, view.Link = ref.Mailbox, m.WebLink
		return view, err
	}
	outcomes, err := batch[message](ctx, box, reads)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(outcomes, func(o outcome[message]) bool { return o.err == nil }) {
		return nil, outcomes[0].err
	}
	views := make([]mailView, len(ids))
	for i, o := range outcomes {
		const longest = 4000
		if views[i] = o.value.view(c); o.err != nil {
			views[i] = mailView{ID: ids[i], Error: o.err.Error()}
		} else if body := []rune(views[i].Body); len(body) > longest {
			views[i].Body, views[i].Note = string(body[:longest])+"…", locales.English.T("microsoft.cut")
		}
	}
	return listed(views, "").in(c), nil
}

// Downloading is among the arguments of each tool that reads a file.
type Downloading struct {
	Download bool `json:"download,omitempty" jsonschema:"Gives the person the file, and you a handle for other tools, in place of its text."`
}

type attachmentRef struct {
	mailRef
	Number int `json:"number" min:"1" jsonschema:"The attachment's, from mail_read."`
	Downloading
}

func readAttachment(ctx context.Context, c *suite.Call, ref attachmentRef) (none kind.Result, err error) {
	box, path, err := ref.locate(c)
	if err != nil {
		return none, err
	}
	m, err := fetch[message](ctx, box, get(path, "$select", "id", "$expand", attachmentFields))
	if err != nil {
		return none, err
	}
	if ref.Number < 1 || ref.Number > len(m.Attachments) {
		return none, locales.E("microsoft.no_attachment", "Total", len(m.Attachments))
	}
	a := m.Attachments[ref.Number-1]
	switch {
	case strings.HasSuffix(a.Type, "referenceAttachment"):
		return none, locales.E("microsoft.only_linked", "Name", files.Name(a.Name))
	case strings.HasSuffix(a.Type, "itemAttachment"): // it comes as MIME
		a.Name += ".eml"
	}
	data, err := download(ctx, box, path+"/attachments/"+suite.Segment(a.ID)+"/$value", a.Name, a.Size)
	if err != nil {
		return none, err
	}
	return suite.Document(ctx, attachmentLine{ref.Number, a.Name, int64(len(data)), a.IsInline}, a.Name, data, ref.Download)
}

// download refuses a file that is too large before it asks for it.
func download(ctx context.Context, via sender, path, name string, size int64) ([]byte, error) {
	if size <= files.MaxBytes {
		if answer, err := via.do(ctx, suite.Request{URL: path, Download: true}); err != nil || !answer.Cut {
			return answer.Body, err
		}
	}
	return nil, locales.E("microsoft.too_large", "File", files.Label(files.Name(name), size), "Limit", files.MaxBytes>>20)
}
