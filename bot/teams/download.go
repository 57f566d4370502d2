package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"errand/bot/surface"
	"errand/locales"
)

// An attachment's Ref is its URL behind one of these.
const (
	// signedURL carries its own permission.
	signedURL = "signed "
	// serviceFile lies at the activity's validated service URL, and needs the bot's token.
	serviceFile = "service "
	// sharedFile is in SharePoint, where the bot may not go.
	sharedFile = "shared "
)

// files leaves out the copy of the text as HTML, link previews and cards.
func (got *activity) files() (all []surface.Attachment) {
	for _, file := range got.Attachments {
		switch {
		case file.ContentType == "application/vnd.microsoft.teams.file.download.info":
			all = append(all, surface.Attachment{Name: file.Name, Ref: signedURL + file.Content.DownloadURL})
		case file.ContentType == "reference":
			all = append(all, surface.Attachment{Name: file.Name, Ref: sharedFile + file.ContentURL})
		case strings.HasPrefix(file.ContentType, "image/"):
			ref := signedURL
			if strings.HasPrefix(file.ContentURL, got.ServiceURL+"/") {
				ref = serviceFile
			}
			all = append(all, surface.Attachment{Name: cmp.Or(file.Name, "image"), Ref: ref + file.ContentURL})
		}
	}
	return all
}

// Download opens an attachment, under the egress rules.
func (a *App) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	if address, is := strings.CutPrefix(ref, serviceFile); is {
		return a.connector.open(ctx, http.MethodGet, address, nil)
	}
	address, is := strings.CutPrefix(ref, signedURL)
	if !is {
		return nil, errors.Join(locales.E("teams.shared_file"), surface.ErrUndeliverable)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, surface.ErrUndeliverable
	}
	// Redirects are safe to follow, as no credential travels and each passes the guard.
	response, err := (&http.Client{Transport: a.connector.http.Transport}).Do(request)
	if quoted, is := errors.AsType[*url.Error](err); is {
		return nil, fmt.Errorf("download from %s: %w", request.URL.Host, quoted.Err) // the URL is a secret
	}
	if response.StatusCode != http.StatusOK {
		return nil, failure(response)
	}
	return response.Body, nil
}
