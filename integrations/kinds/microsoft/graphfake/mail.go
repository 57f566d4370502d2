package graphfake

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Mail is one that a test delivers, or finds sent.
type Mail struct {
	// From may be "Name <address>".
	From, Subject string
	To, Cc, Bcc   []string
	// Body is HTML if it starts with "<".
	Body string
	// Folder is a path of names, as Inbox/Projects. Default: Inbox.
	Folder      string
	Received    time.Time
	Read        bool
	Attachments []File
	// InReplyTo is the subject of the mail that this one answers.
	InReplyTo string
}

// File is an attachment or a document.
type File struct {
	Name string
	Data []byte
	// Size, if set, is reported in place of the data's.
	Size int
	// Linked makes an attachment a reference to a file in the cloud.
	Linked bool
}

type mail struct {
	Mail
	serial int
	in     *folder
	draft  bool
}

type folder struct {
	id, path, wellKnown string
}

func outlookID(parts ...[]byte) string {
	return strings.NewReplacer("/", "-", "+", "_").Replace(base64.StdEncoding.EncodeToString(slices.Concat(parts...)))
}

func counter(serial int) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(0x2a5170000+serial*7919)<<16)
}

// lastingID has the form of an immutable id.
func (a *account) lastingID(serial int) string {
	return "AAkALgAAAAAAHYQDEapmEc2byACqAC-EWg0A" + outlookID(noise(16, a.id), counter(serial))
}

// restID has the form of an ordinary id, which names the folder too.
func (a *account) restID(in string, serial int) string {
	return outlookID([]byte("\x00\x03\x24\x00"+a.id+"\x00\x46\x00\x00\x00\x00\x00"), noise(16, a.address), []byte{7, 0}, noise(16, a.id), noise(8, in), noise(16, a.id), counter(serial))
}

func (r request) wantsLasting() bool {
	return strings.Contains(r.header.Get("Prefer"), `IdType="ImmutableId"`) && !r.query.Has("$search")
}

func (g *Graph) folderAt(a *account, path string) *folder {
	f := first(a.folders, func(f *folder) bool { return f.path == path })
	if f == nil {
		if parent, _ := split(path); parent != "" {
			g.folderAt(a, parent)
		}
		f = &folder{id: a.restID("", g.next())[:118] + outlookID(counter(g.serial))[4:10], path: path}
		a.folders = append(a.folders, f)
	}
	return f
}

func split(path string) (parent, name string) {
	at := strings.LastIndex(path, "/")
	return path[:max(at, 0)], path[at+1:]
}

func (a *account) folder(id string) *folder {
	return first(a.folders, func(f *folder) bool { return f.id == id || f.wellKnown != "" && f.wellKnown == id })
}

// Deliver puts a mail into a mailbox, and returns its lasting id.
func (g *Graph) Deliver(mailbox string, m Mail) string {
	defer g.lock()()
	a := g.account(mailbox)
	if m.To == nil {
		m.To = []string{mailbox}
	}
	return a.lastingID(g.store(a, m, g.folderAt(a, cmp.Or(m.Folder, "Inbox"))).serial)
}

func (g *Graph) store(a *account, m Mail, in *folder) *mail {
	if m.Received.IsZero() {
		m.Received = time.Now()
	}
	stored := &mail{Mail: m, serial: g.next(), in: in}
	a.mails = append(a.mails, stored)
	return stored
}

// Mails returns those in a folder, such as "Sent Items" or "Drafts", oldest first.
func (g *Graph) Mails(mailbox, folder string) (found []Mail) {
	defer g.lock()()
	for _, m := range g.account(mailbox).mails {
		if m.in.path == folder {
			found = append(found, m.Mail)
		}
	}
	return found
}

func recipient(who string) Object {
	name, address, named := strings.Cut(strings.TrimSuffix(who, ">"), " <")
	if !named {
		address = name
	}
	return Object{"emailAddress": Object{"name": name, "address": address}}
}

func recipients(list []string) []Object {
	objects := []Object{}
	for _, who := range list {
		objects = append(objects, recipient(who))
	}
	return objects
}

func bodyOf(text string) Object {
	if strings.HasPrefix(text, "<") {
		return Object{"contentType": "html", "content": text}
	}
	return Object{"contentType": "text", "content": text}
}

var tags = regexp.MustCompile(`<[^>]*>`)

func plain(text string) string { return html.UnescapeString(tags.ReplaceAllString(text, " ")) }

func (r request) message(m *mail) Object {
	rest := r.box.restID(m.in.id, m.serial)
	o := Object{
		"id": rest, "subject": m.Subject, "from": recipient(m.From), "toRecipients": recipients(m.To), "ccRecipients": recipients(m.Cc), "bccRecipients": recipients(m.Bcc), "replyTo": []Object{},
		"receivedDateTime": m.Received.UTC().Format(time.RFC3339), "isRead": m.Read, "isDraft": m.draft, "hasAttachments": len(m.Attachments) > 0, "parentFolderId": m.in.id,
		"body": bodyOf(m.Body), "bodyPreview": fmt.Sprintf("%.255s", strings.TrimSpace(plain(m.Body))),
		"webLink": "https://outlook.office365.example/owa/?ItemID=" + url.QueryEscape(rest) + "&exvsurl=1&viewmodel=ReadMessageItem",
	}
	if r.wantsLasting() {
		o["id"] = r.box.lastingID(m.serial)
	}
	return o
}

var (
	notInStore  = refuse(http.StatusNotFound, "ErrorItemNotFound", "The specified object was not found in the store.")
	malformedID = refuse(http.StatusBadRequest, "ErrorInvalidIdMalformed", "Id is malformed.")
	quotedKQL   = regexp.MustCompile(`^"((?:[^"\\]|\\")+)"$`)
)

func missing(id string) reply {
	if !strings.HasPrefix(id, "AA") || len(id)%4 != 0 {
		return malformedID
	}
	return notInStore
}

func (r request) listMail() reply {
	var in *folder
	if len(r.ids) > 0 {
		if in = r.box.folder(r.ids[0]); in == nil {
			return missing(r.ids[0])
		}
	}
	searching, matches := r.query.Has("$search"), func(map[string]string) bool { return true }
	switch order := r.query.Get("$orderby"); {
	case searching && (order != "" || r.query.Has("$filter")):
		return refuse(http.StatusBadRequest, "SearchWithFilter", "The query parameters '$filter' and '$orderby' are not supported with '$search'.")
	case searching:
		var valid bool
		inner := quotedKQL.ReplaceAllString(r.query.Get("$search"), "$1")
		if matches, valid = parseKQL(strings.ReplaceAll(inner, `\"`, `"`), "from", "to", "subject", "received", "hasAttachments"); !valid || inner == r.query.Get("$search") {
			return badRequest("Syntax error in '" + r.query.Get("$search") + "'.")
		}
	case order != "" && (order != "receivedDateTime desc" || r.query.Has("$filter") && !strings.HasPrefix(r.query.Get("$filter"), "receivedDateTime ")):
		return refuse(http.StatusBadRequest, "InefficientFilter", "The restriction or sort order is too complex for this operation.")
	}
	var found []Object
	for _, m := range slices.SortedStableFunc(slices.Values(r.box.mails), func(a, b *mail) int { return b.Received.Compare(a.Received) }) {
		if (in == nil || m.in == in) && matches(map[string]string{
			"": m.From + " " + m.Subject + " " + plain(m.Body), "from": m.From, "to": strings.Join(m.To, " "), "subject": m.Subject,
			"received": m.Received.UTC().Format(time.DateOnly), "hasAttachments": fmt.Sprint(len(m.Attachments) > 0),
		}) {
			found = append(found, r.message(m))
		}
	}
	return r.filtered(found, pages{10, 1000, searching})
}

func (r request) translate() reply {
	ids := r.body.Get("inputIds").Array()
	if len(ids) == 0 || len(ids) > 1000 || r.body["sourceIdType"] != "restId" || r.body["targetIdType"] != "restImmutableEntryId" {
		return badRequest("Invalid value for arg:storeObjectId.")
	}
	lasting := map[string]string{}
	for _, m := range r.box.mails {
		lasting[r.box.restID(m.in.id, m.serial)] = r.box.lastingID(m.serial)
	}
	var value []Object
	for _, id := range ids {
		if lasting[id.Str] == "" {
			return malformedID
		}
		value = append(value, Object{"sourceId": id.Str, "targetId": lasting[id.Str]})
	}
	return ok(Object{"value": value})
}

func (r request) listFolders() reply {
	var under string
	if len(r.ids) > 0 {
		parent := r.box.folder(r.ids[0])
		if parent == nil {
			return missing(r.ids[0])
		}
		under = parent.path
	}
	children := map[string]int{}
	for _, f := range r.box.folders {
		parent, _ := split(f.path)
		children[parent]++
	}
	var found []Object
	for _, f := range r.box.folders {
		if parent, name := split(f.path); parent == under {
			found = append(found, Object{"id": f.id, "displayName": name, "childFolderCount": children[f.path]})
		}
	}
	return r.page(found, pages{10, 1000, false})
}

func onMail(handle func(request, *mail) reply) func(request) reply {
	return func(r request) reply {
		for _, m := range r.box.mails {
			if r.ids[0] == r.box.lastingID(m.serial) || len(r.ids[0]) > 100 && r.ids[0] == r.box.restID(m.in.id, m.serial) {
				return handle(r, m)
			}
		}
		return missing(r.ids[0])
	}
}

func (r request) attachment(m *mail, i int) Object {
	f := m.Attachments[i]
	o := Object{"@odata.type": "#microsoft.graph.fileAttachment", "id": r.box.lastingID(m.serial) + outlookID(noise(20, i)), "name": f.Name, "size": cmp.Or(f.Size, len(f.Data)), "isInline": false}
	if f.Linked {
		o["@odata.type"] = "#microsoft.graph.referenceAttachment"
	}
	return o
}

func (r request) getMail(m *mail) reply {
	o := r.selected(r.message(m))
	if expand := r.query.Get("$expand"); expand != "" {
		if expand != "attachments($select=id,name,size,isInline)" {
			return badRequest("Parsing OData Select and Expand failed.")
		}
		attachments := []Object{}
		for i := range m.Attachments {
			attachments = append(attachments, r.attachment(m, i))
		}
		o["attachments"] = attachments
	}
	return ok(o)
}

func (r request) getAttachment(m *mail) reply {
	for i, f := range m.Attachments {
		if r.attachment(m, i)["id"] == r.ids[1] && !f.Linked {
			return content(f.Data)
		}
	}
	return notInStore
}

func (r request) moveMail(m *mail) reply {
	to := r.box.folder(r.body.text("destinationId"))
	if to == nil {
		return missing(r.body.text("destinationId"))
	}
	m.in = to
	return created(r.message(m))
}
