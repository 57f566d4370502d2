package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/locales"
)

// file is an attachment as an event names it.
type file struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
}

func attachments(files []file) (all []surface.Attachment) {
	for _, f := range files {
		all = append(all, surface.Attachment{Name: cmp.Or(f.Name, f.ID), Size: f.Size, Ref: f.ID})
	}
	return all
}

var (
	_ surface.Downloader = (*App)(nil)
	_ surface.Uploader   = (*App)(nil)
)

// Download asks Slack where a file is, as an event in a shared channel does not say.
func (a *App) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	info, _, _, err := a.api.GetFileInfoContext(ctx, ref, 0, 0)
	switch {
	case slices.Contains([]string{"file_not_found", "file_deleted", "not_visible", "access_denied"}, refusal(err).Err):
		return nil, locales.E("slack.file_gone")
	case err != nil:
		return nil, failure("files.info", err)
	case info.IsExternal || !a.isFileHost(info.URLPrivateDownload):
		return nil, locales.E("slack.file_elsewhere")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, info.URLPrivateDownload, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
	return transfer(request)
}

// isFileHost is true for Slack's file host, and for the origin that the operator has given the token to.
func (a *App) isFileHost(address string) bool {
	file, err := url.Parse(address)
	api, unreadable := url.Parse(cmp.Or(a.config.APIURL, slackgo.APIURL))
	return err == nil && unreadable == nil && file.Scheme == api.Scheme &&
		(file.Host == "files."+api.Host || file.Host == api.Host && api.Host != "slack.com")
}

// transfers follows no redirect either, and leaves the time limit to each request.
var transfers = sync.OnceValue(func() *http.Client {
	client := pooledClient()
	client.Timeout = 0
	return client
})

func transfer(request *http.Request) (io.ReadCloser, error) {
	response, err := transfers().Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	if err = errors.Join(fmt.Errorf("the file host answered %d", response.StatusCode), response.Body.Close()); response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests {
		err = errors.Join(err, surface.ErrUndeliverable)
	}
	return nil, err
}

// Upload attaches a file. Whatever Slack plainly refuses is undeliverable, so that a link goes out instead.
func (a *App) Upload(ctx context.Context, to surface.Address, file message.File, content []byte) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	channel, err := a.channel(ctx, to)
	if err != nil {
		return err
	}
	slot, err := a.api.GetUploadURLExternalContext(ctx, slackgo.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(content)})
	if err != nil {
		return uploadFailure("files.getUploadURLExternal", err)
	}
	if !a.isFileHost(slot.UploadURL) {
		return fmt.Errorf("the upload address is not Slack's: %w", surface.ErrUndeliverable)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, slot.UploadURL, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	answer, err := transfer(request)
	if err != nil {
		return err
	}
	defer answer.Close()
	_, err = a.api.CompleteUploadExternalContext(ctx, slackgo.CompleteUploadExternalParameters{
		Files: []slackgo.FileSummary{{ID: slot.FileID, Title: file.Name}}, Channel: channel, ThreadTimestamp: to.Thread,
	})
	return uploadFailure("files.completeUploadExternal", err)
}

func uploadFailure(method string, err error) error {
	if _, busy := throttled(err); !busy && refusal(err).Err != "" {
		return errors.Join(failure(method, err), surface.ErrUndeliverable)
	}
	return failure(method, err)
}
