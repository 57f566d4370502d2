package teams

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // to measure one
	"log/slog"
	"net/http"
	"strings"
	"time"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/models"
)

var _ surface.Uploader = (*App)(nil)

// consent asks a person whether a file may go into their OneDrive. Its contexts come back with the answer.
type consent struct {
	Description string       `json:"description"`
	Size        int          `json:"sizeInBytes"`
	Accept      message.File `json:"acceptContext"`
	Decline     message.File `json:"declineContext"`
}

type driveItem struct {
	ID   string `json:"uniqueId"`
	Type string `json:"fileType"`
}

// inline returns the media type of a picture that Teams shows in a post, or nothing.
func inline(content []byte) string {
	const mostBytes, mostPixels = 750_000, 1024 // 1 MB as Base64
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil || format != "png" && format != "jpeg" || len(content) > mostBytes || max(config.Width, config.Height) > mostPixels {
		return ""
	}
	return "image/" + format
}

// Upload shows a small picture anywhere, and offers any other file in a personal chat.
func (a *App) Upload(ctx context.Context, to surface.Address, file message.File, content []byte) error {
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`"*:<>?/\|`, r) { // OneDrive refuses these
			return '_'
		}
		return r
	}, file.Name)
	attached := attachment{ContentType: inline(content), Name: name}
	switch {
	case attached.ContentType != "":
		attached.URL = "data:" + attached.ContentType + ";base64," + base64.StdEncoding.EncodeToString(content)
	case to.Public || len(content) == 0:
		return fmt.Errorf("no such file can be sent here: %w", surface.ErrUndeliverable)
	default:
		attached.ContentType, attached.Content = "application/vnd.microsoft.teams.card.file.consent", consent{caption(file.Label), len(content), file, file}
	}
	_, err := a.send(ctx, to, attached.post())
	return err
}

// takeConsent puts the file in place of its offer: in the person's OneDrive if they agree and it works, and else as a link.
func (a *App) takeConsent(ctx context.Context, inbox surface.Inbox, got *activity) ([]byte, error) {
	var answer struct {
		Action     string
		Context    message.File
		UploadInfo struct {
			driveItem
			Name, UploadURL, ContentURL string
		}
	}
	cabinet, has := inbox.(surface.Cabinet)
	if !decode(got.Value, &answer) || !has || got.address().Public {
		return nil, nil
	}
	post := render(message.Message{Links: []message.Link{{Label: answer.Context.Label, URL: answer.Context.URL}}})
	switch content, err := cabinet.File(ctx, got.user(), answer.Context.ID); {
	case errors.Is(err, models.ErrNotFound):
		post = render(message.Message{Status: []message.Status{{Tone: message.Warning, Text: got.lang().T("teams.file_gone")}}})
	case err != nil:
		return nil, err
	case answer.Action == "accept" && a.put(ctx, got.signed(answer.UploadInfo.UploadURL), content):
		slot := answer.UploadInfo
		post = attachment{"application/vnd.microsoft.teams.card.file.info", slot.driveItem, slot.Name, slot.ContentURL}.post()
	}
	if err := a.respond(ctx, got.address(), post); err != nil {
		return nil, err
	}
	_ = a.remove(ctx, got.pressed()) // an offer that stays can be taken again
	return nil, nil
}

func (a *App) put(ctx context.Context, ref string, content []byte) (done bool) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	answer, err := a.transfer(ctx, http.MethodPut, ref, content)
	if err != nil {
		slog.WarnContext(ctx, "put a file into OneDrive", "error", err)
		return false
	}
	_ = answer.Close()
	return true
}
