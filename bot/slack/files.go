package slack

import (
	"cmp"

	"errand/bot/surface"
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
