package surface

import (
	"context"
	"time"
)

// ThreadReader is a surface that can read what was said in a thread before Errand was asked.
type ThreadReader interface {
	// ReadThread returns the messages between two marks, without either, oldest first.
	// An empty after is the thread's start. Of more than most, it returns the first and the latest.
	ReadThread(ctx context.Context, at Address, after, before string, most int) (Excerpt, error)
}

// Excerpt is a stretch of a thread, as everyone in it can read it.
type Excerpt struct {
	Remarks []Remark
	// Gaps is set if messages were left out.
	Gaps bool
}

// Remark is one message in a thread.
type Remark struct {
	// Key is what Said.Key is, or would be, for this message.
	Key string
	// Ref is what Send returned for one of Errand's own posts, if the platform does not keep its key.
	Ref Ref
	// User is the writer's id on the platform, and Name what the platform calls them, if it says.
	User, Name string
	// Own marks Errand's own posts.
	Own bool
	// Post is the key that such a post was sent with, if the platform keeps it.
	Post string
	At   time.Time
	Text string
	// Files names the attachments, and Attached has them for a Downloader that can get them.
	Files    []string
	Attached []Attachment
}
