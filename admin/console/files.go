package console

import (
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"

	"errand/locales"
	"errand/models"
	"errand/models/files"
)

// UploadLimit is the most bytes in a message with files, which is posted to an address that matches UploadPath.
const UploadLimit = files.MaxBytes + 1<<20

// UploadPath matches the only forms that take files.
var UploadPath = regexp.MustCompile(`^/chat(/[0-9a-z]+)?/say$`)

// readForm reads a form's text, however it was encoded.
func (r *request) readForm() url.Values {
	if form, err := r.c.MultipartForm(); err == nil {
		return valuesOf([]byte(url.Values(form.Value).Encode()))
	}
	return valuesOf(r.c.Request().Body())
}

func (r *request) attachments() (all []models.Attachment, err error) {
	if len(r.c.Request().Header.MultipartFormBoundary()) == 0 {
		return nil, nil
	}
	form, err := r.c.MultipartForm()
	if err != nil {
		return nil, locales.E("files.not_downloaded")
	}
	for _, header := range form.File["files"] {
		part, err := header.Open()
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err := errors.Join(err, part.Close()); err != nil {
			return nil, err
		}
		all = append(all, models.Attachment{Name: strings.ReplaceAll(header.Filename, "%22", `"`), Content: content})
	}
	return all, nil
}

func sendFile(r *request) error {
	file, err := files.Own(r.scope, r.Viewer.ID, r.param())
	if err != nil {
		return err
	}
	for name, value := range files.Headers(file) {
		r.c.Set(name, value)
	}
	return r.c.Send(file.Content)
}
