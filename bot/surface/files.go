package surface

import (
	"context"
	"io"

	"errand/bot/message"
	"errand/models"
)

// Attachment is a file that a person sent, as the platform announces it. It is
// stored with the turn, and downloaded after the event has been acknowledged.
type Attachment = models.Attachment

// Downloader is a surface on which people attach files.
type Downloader interface {
	// Download opens the attachment with a Ref. The caller bounds the bytes and the time.
	// An error of type *locales.Error is shown to the person. ErrUndeliverable is not tried again.
	Download(ctx context.Context, ref string) (io.ReadCloser, error)
}

// Uploader is a Remote surface that can attach files. Any other gets a message
// with a link in place of each, so Split, Send and Update never see Message.Files.
type Uploader interface {
	// Upload posts a file by itself. After ErrUndeliverable, the link is sent.
	Upload(ctx context.Context, to Address, file message.File, content []byte) error
}

// Cabinet is an Inbox that hands out files, for a surface on which people must accept one before it is sent.
type Cabinet interface {
	// File returns the content of a user's own file. Any other is models.ErrNotFound.
	File(ctx context.Context, user, id string) ([]byte, error)
}
