package googlefake

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
)

func (u *User) allLabels() (labels []Object) {
	for id := range strings.FieldsSeq("INBOX SENT DRAFT SPAM TRASH UNREAD STARRED IMPORTANT") {
		labels = append(labels, Object{"id": id, "name": id, "type": "system"})
	}
	return append(labels, u.labels...)
}

func listLabels(r *request) any { return Object{"labels": r.allLabels()} }

func listMail(r *request) any {
	var found []Object
	for _, m := range slices.Backward(slices.SortedStableFunc(slices.Values(r.mails), func(a, b *Mail) int { return a.Date.Compare(b.Date) })) {
		binned := slices.Contains(m.Labels, "TRASH") || slices.Contains(m.Labels, "SPAM")
		if (!binned || r.get("includeSpamTrash") == "true") && !slices.ContainsFunc(strings.Fields(r.get("q")), func(term string) bool { return !m.matches(term) }) {
			found = append(found, Object{"id": m.ID, "threadId": m.Thread})
		}
	}
	return r.page("messages", found, 100, 500)
}

func (m *Mail) matches(term string) bool {
	operator, value, _ := strings.Cut(term, ":")
	seconds, _ := strconv.ParseInt(value, 10, 64)
	switch operator {
	case "in", "is":
		return slices.Contains(m.Labels, strings.ToUpper(value))
	case "from":
		return mentions(value, m.From)
	case "to":
		return mentions(value, m.To)
	case "subject":
		return mentions(value, m.Subject)
	case "has":
		return len(m.Files) > 0
	case "after":
		return m.Date.Unix() >= seconds
	case "before":
		return m.Date.Unix() < seconds
	}
	return mentions(term, m.From, m.Subject, m.Text, m.HTML)
}

func (u *User) mail(id string) *Mail {
	if at := slices.IndexFunc(u.mails, func(m *Mail) bool { return m.ID == id }); at >= 0 {
		return u.mails[at]
	}
	return nil
}

func getMail(r *request) any {
	if m := r.mail(r.ids["id"]); m != nil {
		return r.show(m)
	}
	return NotFound
}

func getThread(r *request) any {
	var mails []Object
	for _, m := range r.mails {
		if m.Thread == r.ids["id"] {
			mails = append(mails, r.show(m))
		}
	}
	if mails == nil {
		return NotFound
	}
	return Object{"id": r.ids["id"], "messages": mails}
}

func (r *request) show(m *Mail) Object {
	shown := Object{
		"id": m.ID, "threadId": m.Thread, "labelIds": m.Labels, "internalDate": strconv.FormatInt(m.Date.UnixMilli(), 10),
		"snippet": html.EscapeString(fmt.Sprintf("%.200s", strings.Join(strings.Fields(m.Text), " "))),
	}
	format := cmp.Or(r.get("format"), "full")
	if format == "minimal" {
		return shown
	}
	values := map[string]string{"From": m.From, "To": m.To, "Cc": m.Cc, "Bcc": m.Bcc, "Subject": m.Subject, "Message-Id": MessageID(m.ID)}
	for name := range m.Header {
		values[name] = cmp.Or(values[name], m.Header.Get(name))
	}
	var headers []Object
	for name, value := range values {
		wanted := r.URL.Query()["metadataHeaders"]
		if value != "" && (format == "full" || wanted == nil || slices.ContainsFunc(wanted, func(one string) bool { return strings.EqualFold(one, name) })) {
			headers = append(headers, Object{"name": name, "value": value})
		}
	}
	payload := Object{}
	if format == "full" {
		payload = r.payload(m)
	}
	payload["headers"], shown["payload"] = append(headers, as[[]Object](payload["headers"])...), payload
	return shown
}

func content(data []byte) Object {
	return Object{"size": len(data), "data": base64.URLEncoding.EncodeToString(data)}
}

// payload nests the texts and the files as mail programs do. An attachment's id differs with each read.
func (r *request) payload(m *Mail) Object {
	textPart := func(mediaType, text string) Object {
		return Object{"mimeType": mediaType, "body": content([]byte(text)), "headers": []Object{{"name": "Content-Type", "value": mediaType + "; charset=iso-8859-1"}}}
	}
	body := textPart("text/plain", m.Text)
	if m.HTML != "" {
		body = Object{"mimeType": "multipart/alternative", "body": Object{"size": 0}, "parts": []Object{body, textPart("text/html", m.HTML)}}
	}
	if len(m.Files) == 0 {
		return body
	}
	parts := []Object{body}
	for i, file := range m.Files {
		id := r.server.id(fmt.Sprintf("%d-%s", i, strings.Repeat("ANGjdJ", 60)))
		parts = append(parts, Object{"partId": strconv.Itoa(i + 1), "mimeType": file.Type, "filename": file.Name, "body": Object{"size": len(file.Data), "attachmentId": id}})
	}
	return Object{"mimeType": "multipart/mixed", "body": Object{"size": 0}, "parts": parts}
}

func getAttachment(r *request) any {
	m := r.mail(r.ids["messageId"])
	if m == nil {
		return NotFound
	}
	var number int
	if _, err := fmt.Sscanf(r.ids["id"], "%d-ANGjdJ", &number); err != nil || number >= len(m.Files) {
		return invalid("Invalid attachment token")
	}
	return content(m.Files[number].Data)
}

func texts(list any) (all []string) {
	for _, item := range as[[]any](list) {
		all = append(all, text(item))
	}
	return all
}

// modifyMail passes over unknown mails, as Gmail does.
func modifyMail(r *request) any {
	add, remove := texts(r.body["addLabelIds"]), texts(r.body["removeLabelIds"])
	for _, id := range slices.Concat(add, remove) {
		if id == "SENT" || id == "DRAFT" || !slices.ContainsFunc(r.allLabels(), func(label Object) bool { return label["id"] == id }) {
			return invalid("Invalid label: " + id)
		}
		if slices.Contains(add, id) && slices.Contains(remove, id) {
			return invalid("Cannot both add and remove the same label")
		}
	}
	for _, id := range texts(r.body["ids"]) {
		if m := r.mail(id); m != nil {
			kept := slices.DeleteFunc(slices.Clone(m.Labels), func(label string) bool { return slices.Contains(add, label) || slices.Contains(remove, label) })
			m.Labels = slices.Concat(kept, add)
		}
	}
	return nil
}

func sendMail(r *request) any {
	return r.write(r.body, "SENT", func(m *Mail) Object { return Object{"id": m.ID, "threadId": m.Thread, "labelIds": m.Labels} })
}

func createDraft(r *request) any {
	return r.write(object(r.body["message"]), "DRAFT", func(m *Mail) Object {
		m.draft = r.server.id("r-")
		return Object{"id": m.draft, "message": Object{"id": m.ID, "threadId": m.Thread}}
	})
}

// write joins a thread only on Gmail's three conditions: its id, the references and the subject.
func (r *request) write(envelope Object, label string, answer func(*Mail) Object) any {
	if int64(len(r.media)) > r.method.MediaUpload.MaxSize {
		return Error{Status: 413, Reason: "uploadTooLarge", Message: "Media is too large."}
	}
	if r.media == nil {
		r.media, _ = base64.URLEncoding.DecodeString(text(envelope["raw"])) // what is not base64 is no mail either
	}
	m, err := parseMail(r.media)
	if err != nil {
		return r.server.violation(r.Request, err)
	}
	if label == "SENT" && m.To+m.Cc+m.Bcc == "" {
		return invalid("Recipient address required")
	}
	bare := func(subject string) string { return strings.TrimPrefix(subject, "Re: ") }
	for _, other := range r.mails {
		if id := MessageID(other.ID); other.Thread == envelope["threadId"] && m.Header.Get("In-Reply-To") == id && strings.Contains(m.Header.Get("References"), id) && bare(m.Subject) == bare(other.Subject) {
			m.Thread = other.Thread
		}
	}
	m.From, m.Labels = cmp.Or(decoded(m.Header.Get("From")), r.Email), []string{label}
	return answer(r.keep(m))
}

func deleteDraft(r *request) any {
	at := slices.IndexFunc(r.mails, func(m *Mail) bool { return m.draft == r.ids["id"] })
	if at < 0 {
		return NotFound
	}
	r.mails = slices.Delete(r.mails, at, at+1)
	return nil
}
