package graphfake

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"
)

const sessionBytes = 3 << 20

func onDraft(handle func(request, *mail) reply) func(request) reply {
	return onMail(func(r request, m *mail) reply {
		if !m.draft {
			return refuse(http.StatusBadRequest, "ErrorInvalidOperation", "The item is no draft.")
		}
		return handle(r, m)
	})
}

var (
	validAddress      = regexp.MustCompile(`^[^\s<>,;@]+@[^\s<>,;@]+$`)
	invalidRecipients = refuse(http.StatusBadRequest, "ErrorInvalidRecipients", "At least one recipient is not valid.")
	invalidAttachment = refuse(http.StatusBadRequest, "UnableToDeserializePostBody", "were unable to deserialize")
)

func fileOf(attachment gjson.Result) (File, bool) {
	data, err := base64.StdEncoding.DecodeString(attachment.Get("contentBytes").Str)
	return File{Name: attachment.Get("name").Str, Data: data}, err == nil && attachment.Get(`\@odata\.type`).Str == "#microsoft.graph.fileAttachment"
}

// fill sets what a request gives, and reports whether it could be read.
func (m *Mail) fill(given gjson.Result) bool {
	for name, list := range map[string]*[]string{"toRecipients": &m.To, "ccRecipients": &m.Cc, "bccRecipients": &m.Bcc} {
		if entries := given.Get(name); entries.Exists() {
			*list = nil
			for _, address := range entries.Get("#.emailAddress.address").Array() {
				*list = append(*list, address.Str)
			}
		}
	}
	for path, text := range map[string]*string{"subject": &m.Subject, "body.content": &m.Body} {
		if value := given.Get(path); value.Exists() {
			*text = value.Str
		}
	}
	for _, attachment := range given.Get("attachments").Array() {
		f, valid := fileOf(attachment)
		if m.Attachments = append(m.Attachments, f); !valid {
			return false
		}
	}
	return true
}

func (r request) draft(m Mail) reply {
	m.From, m.Read = r.box.address, true
	stored := r.store(r.box, m, r.box.folder("drafts"))
	stored.draft = true
	return created(r.message(stored))
}

func (r request) createDraft() reply {
	var m Mail
	if !m.fill(gjson.ParseBytes(r.raw)) {
		return invalidAttachment
	}
	return r.draft(m)
}

func (r request) createReply(m *mail) reply {
	body := "\n________________________________\nFrom: " + m.From + "\n\n" + m.Body
	if bodyOf(m.Body)["contentType"] == "html" {
		body = `<html><head></head><body dir="ltr"><hr><div id="divRplyFwdMsg"><b>From:</b> ` + html.EscapeString(m.From) + "</div>" + m.Body + "</body></html>"
	}
	return r.draft(Mail{Subject: "RE: " + m.Subject, To: []string{recipient(m.From).text("emailAddress.address")}, Body: body, InReplyTo: m.Subject})
}

func (r request) changeDraft(m *mail) reply {
	if r.body["attachments"] != nil || !m.fill(gjson.ParseBytes(r.raw)) {
		return invalidAttachment
	}
	return ok(r.message(m))
}

func (r request) addAttachment(m *mail) reply {
	f, valid := fileOf(gjson.ParseBytes(r.raw))
	if !valid {
		return invalidAttachment
	}
	m.Attachments = append(m.Attachments, f)
	return created(r.attachment(m, len(m.Attachments)-1))
}

type upload struct {
	File
	to *mail
}

func (r request) openUpload(m *mail) reply {
	size := int(r.body.Get("AttachmentItem.size").Int())
	if size < sessionBytes {
		return refuse(http.StatusBadRequest, "ErrorAttachmentSizeShouldNotBeLessThanMinimumSize", "Attachment size must be greater than the minimum size.")
	}
	id := strconv.Itoa(r.next())
	r.uploads[id] = &upload{File{Name: r.body.text("AttachmentItem.name"), Size: size}, m}
	return created(Object{"uploadUrl": r.signedURL("/upload/" + id), "nextExpectedRanges": []string{"0-"}})
}

func (r request) receive(id string) reply {
	u := r.uploads[id]
	if u == nil {
		return notInStore
	}
	if len(r.raw) > 4<<20 || r.header.Get("Content-Range") != fmt.Sprintf("bytes %d-%d/%d", len(u.Data), len(u.Data)+len(r.raw)-1, u.Size) {
		return refuse(http.StatusBadRequest, "InvalidContentRangeHeader", "Invalid Content-Range header.")
	}
	if u.Data = append(u.Data, r.raw...); len(u.Data) < u.Size {
		return ok(Object{"nextExpectedRanges": []string{strconv.Itoa(len(u.Data))}})
	}
	u.to.Attachments = append(u.to.Attachments, File{Name: u.Name, Data: u.Data})
	delete(r.uploads, id)
	return created(nil)
}

func (m *Mail) deliverable() bool {
	count := 0
	for _, list := range [][]string{m.To, m.Cc, m.Bcc} {
		for _, address := range list {
			if count++; !validAddress.MatchString(address) {
				return false
			}
		}
	}
	return count > 0 && count <= 500
}

func (r request) send(m *mail) reply {
	if !m.deliverable() {
		return invalidRecipients
	}
	m.draft, m.in = false, r.box.folder("sentitems")
	return accepted
}

func (r request) sendMail() reply {
	m := Mail{From: r.box.address, Read: true}
	if !m.fill(gjson.GetBytes(r.raw, "message")) {
		return invalidAttachment
	}
	if !m.deliverable() {
		return invalidRecipients
	}
	r.store(r.box, m, r.box.folder("sentitems"))
	return accepted
}
