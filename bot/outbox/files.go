package outbox

import (
	"errors"
	"log/slog"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/models"
	"errand/models/files"
)

// content is what a post holds: a message, or else one of a message's files.
type content struct {
	message.Message
	File *message.File `json:"file,omitempty"`
}

// addFiles gives each file a post of its own, so that revising the message does not send it again.
func (o *Outbox) addFiles(tx *models.Tx, after *models.Post, all []message.File) error {
	for _, file := range all {
		post := &models.Post{PersonID: after.PersonID, Surface: after.Surface, Address: after.Address, Message: encode(content{File: &file}), RevisedAt: tx.Now, State: models.Due}
		post.Take(tx)
		if err := models.Insert(tx, post); err != nil {
			return err
		}
		tx.AfterCommit(func() { o.enqueue(&delivery{post: post}) })
	}
	return nil
}

// upload reports false where a link must do.
func (d *delivery) upload(store *models.Store, via surface.Remote, to surface.Address, listed message.File) (bool, error) {
	uploader, can := via.(surface.Uploader)
	if !can {
		return false, nil
	}
	file, err := files.Own(store.Read(d.held, d.post.WorkspaceID), d.post.PersonID, models.ID(listed.ID))
	if errors.Is(err, models.ErrNotFound) {
		return false, errors.Join(surface.ErrUndeliverable, err)
	} else if err != nil {
		return false, err
	}
	if err = uploader.Upload(d.held, to, listed, file.Content); errors.Is(err, surface.ErrUndeliverable) {
		slog.Info("attach a file", "surface", d.post.Surface, "error", err)
		return false, nil
	}
	return true, err
}

// whoseLink tells a channel that the link in place of a file is of no use to it.
func (d *delivery) whoseLink(store *models.Store) (string, error) {
	scope := store.Read(d.held, d.post.WorkspaceID)
	person, err1 := models.Get[models.Person](scope, d.post.PersonID)
	workspace, err2 := models.Get[models.Workspace](scope, d.post.WorkspaceID)
	if err := errors.Join(err1, err2); err != nil {
		return "", err
	}
	return person.Reads(workspace).T("files.not_shared", "Name", person.Called()), nil
}
