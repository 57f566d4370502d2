package teams

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"errand/bot/surface"
	"errand/integrations/egress"
	"errand/locales"
)

// An attachment's Ref is its URL behind one of these.
const (
	// signedURL carries its own permission.
	signedURL = "signed "
	// nearURL does too, and lies on the service URL's host.
	nearURL = "near "
	// serviceFile lies at the activity's validated service URL, and needs the bot's token.
	serviceFile = "service "
	// sharedFile is in SharePoint, where the bot may not go.
	sharedFile = "shared "
)

// pastedPath keeps a user's client from having the bot read anything else at the service URL, such as another chat's members.
var pastedPath = regexp.MustCompile(`^/v3/attachments/[\w-]+/views/\w+$`)

// files leaves out the copy of the text as HTML, link previews, cards and the pictures of emoji.
func (got *activity) files(emoji []string) (all []surface.Attachment) {
	for _, file := range got.Attachments {
		switch {
		case file.ContentType == "application/vnd.microsoft.teams.file.download.info":
			var content struct{ DownloadURL string }
			decode(file.Content, &content)
			all = append(all, surface.Attachment{Name: file.Name, Ref: got.signed(content.DownloadURL)})
		case file.ContentType == "reference":
			all = append(all, surface.Attachment{Name: file.Name, Ref: sharedFile + file.ContentURL})
		case strings.HasPrefix(file.ContentType, "image/") && !slices.Contains(emoji, file.ContentURL):
			ref := got.signed(file.ContentURL)
			if path, at := strings.CutPrefix(file.ContentURL, got.ServiceURL); at && pastedPath.MatchString(path) {
				ref = serviceFile + file.ContentURL
			}
			all = append(all, surface.Attachment{Name: cmp.Or(file.Name, "image"), Ref: ref})
		}
	}
	return all
}

func (got *activity) signed(address string) string {
	file, err1 := url.Parse(address)
	service, err2 := url.Parse(got.ServiceURL)
	if err1 == nil && err2 == nil && file.Hostname() == service.Hostname() {
		return nearURL + address
	}
	return signedURL + address
}

// Download opens an attachment.
func (a *App) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	if address, is := strings.CutPrefix(ref, serviceFile); is {
		return a.connector.open(ctx, http.MethodGet, address, nil)
	}
	if strings.HasPrefix(ref, sharedFile) {
		return nil, errors.Join(locales.E("teams.shared_file"), surface.ErrUndeliverable)
	}
	return a.transfer(ctx, http.MethodGet, ref, nil)
}

// transfer reads or writes at a signed address. A user's client can name any, so
// the operator's exceptions to the egress rules hold only on the service's own host.
func (a *App) transfer(ctx context.Context, method, ref string, content []byte) (io.ReadCloser, error) {
	guarded := a.connector.http
	address, near := strings.CutPrefix(ref, nearURL)
	if !near {
		guarded, address = egress.PublicClient(), strings.TrimPrefix(ref, signedURL)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return nil, surface.ErrUndeliverable
	}
	if len(content) > 0 {
		request.Header.Set("Content-Range", fmt.Sprintf("bytes 0-%d/%d", len(content)-1, len(content)))
	}
	// Redirects are safe to follow, as no credential travels and each passes the guard.
	response, err := (&http.Client{Transport: guarded.Transport}).Do(request)
	if quoted, is := errors.AsType[*url.Error](err); is {
		if err = quoted.Err; errors.Is(err, egress.ErrRefused) {
			err = surface.ErrUndeliverable // its advice is for admins
		}
		return nil, fmt.Errorf("reach %s: %w", request.URL.Host, err) // the URL is a secret
	}
	if response.StatusCode/100 != 2 {
		return nil, failure(response)
	}
	return response.Body, nil
}
