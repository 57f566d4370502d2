package googlefake

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"time"
)

// Mail is one in a mailbox. Its headers are decoded.
type Mail struct {
	ID, Thread                 string
	From, To, Cc, Bcc, Subject string
	// Header has the others. For a mail that was written through the API, it has all as they came.
	Header     mail.Header
	Text, HTML string
	Files      []Attachment
	// Labels holds ids. A mail that is delivered without any is unread in the inbox.
	Labels []string
	Date   time.Time

	draft string
}

// Attachment is a file in a mail.
type Attachment struct {
	Name, Type string
	Data       []byte
}

// Deliver puts a mail in the mailbox, and returns its id.
func (u *User) Deliver(m Mail) string {
	defer u.server.lock()()
	if m.Labels == nil {
		m.Labels = []string{"INBOX", "UNREAD"}
	}
	m.To = cmp.Or(m.To, u.Email)
	return u.keep(&m).ID
}

func (u *User) keep(m *Mail) *Mail {
	u.server.serial++
	m.ID = fmt.Sprintf("19%014x", uint64(u.server.serial)*0x9e3779b97f4a7c15>>8) // as costly to a model as Gmail's own
	m.Thread, m.Date = cmp.Or(m.Thread, m.ID), cmp.Or(m.Date, time.Now())
	u.mails = append(u.mails, m)
	return m
}

// MessageID returns the header by which replies refer to a mail.
func MessageID(id string) string { return "<" + id + "@mail.example.com>" }

// Mails returns those with a label, such as SENT or DRAFT, in the order in which they came.
func (u *User) Mails(label string) (mails []Mail) {
	defer u.server.lock()()
	for _, m := range u.mails {
		if slices.Contains(m.Labels, label) {
			mails = append(mails, *m)
		}
	}
	return mails
}

// AddLabel creates a label, and returns its id.
func (u *User) AddLabel(name string) string {
	defer u.server.lock()()
	id := u.server.id("Label_")
	u.labels = append(u.labels, Object{"id": id, "name": name, "type": "user"})
	return id
}

// parseMail reads with the standard library what the product writes with another.
func parseMail(raw []byte) (*Mail, error) {
	for line := range bytes.Lines(raw) {
		if len(line) > 1000 || bytes.ContainsFunc(line, func(r rune) bool { return r > '~' }) {
			return nil, fmt.Errorf("the line %.40q is too long, or not ASCII", line)
		}
	}
	parsed, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	m := &Mail{Header: parsed.Header}
	for name, into := range map[string]*string{"To": &m.To, "Cc": &m.Cc, "Bcc": &m.Bcc, "Subject": &m.Subject} {
		value := parsed.Header.Get(name)
		if _, err := mail.ParseAddressList(value); err != nil && value != "" && name != "Subject" {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		*into = decoded(value)
	}
	return m, m.take(textproto.MIMEHeader(parsed.Header), parsed.Body)
}

func decoded(value string) string {
	text, _ := new(mime.WordDecoder).DecodeHeader(value)
	return text
}

func (m *Mail) take(header textproto.MIMEHeader, body io.Reader) error {
	mediaType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	for parts := multipart.NewReader(body, parameters["boundary"]); strings.HasPrefix(mediaType, "multipart/"); {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := m.take(part.Header, part); err != nil {
			return err
		}
	}
	switch header.Get("Content-Transfer-Encoding") {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	data, err := io.ReadAll(body)
	if _, about, _ := mime.ParseMediaType(header.Get("Content-Disposition")); about["filename"] != "" {
		m.Files = append(m.Files, Attachment{Name: decoded(about["filename"]), Type: mediaType, Data: data})
	} else {
		m.Text = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return err
}
