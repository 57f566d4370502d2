package slackfake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// File is one that a user attaches, or that the app has uploaded.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Size and URL are filled in unless they are set.
	Size    int    `json:"size"`
	URL     string `json:"url_private_download"`
	Content []byte `json:"-"`
	// Channel and Thread say where the app has shared it.
	Channel, Thread string `json:"-"`
}

// Attach writes to the app, with files.
func (u *User) Attach(text string, files ...File) Sent { return u.AttachIn(u.Channel, text, files...) }

// AttachIn posts files in a channel, without a mention.
func (u *User) AttachIn(channel, text string, files ...File) Sent {
	u.server.change(func() {
		for at := range files {
			files[at] = *u.server.addFile(files[at])
		}
	})
	return u.write(channel, "", text, false, files...)
}

func (s *Server) addFile(f File) *File {
	f.ID, f.Size = fmt.Sprintf("F%04d", len(s.files)+1), cmp.Or(f.Size, len(f.Content))
	f.URL = cmp.Or(f.URL, strings.TrimSuffix(s.URL, "api/")+"files/"+f.ID)
	s.files[f.ID] = &f
	return &f
}

// Uploads returns the files that the app has shared in a channel.
func (s *Server) Uploads(channel string) (found []File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		if f.Channel == channel {
			found = append(found, *f)
		}
	}
	return found
}

func (s *Server) fileInfo(args url.Values) reply {
	if f := s.files[args.Get("file")]; f != nil {
		return reply{File: f}
	}
	return reply{Error: "file_not_found"}
}

func (s *Server) uploadURL(args url.Values) reply {
	size, _ := strconv.Atoi(args.Get("length"))
	if size <= 0 || args.Get("filename") == "" {
		return reply{Error: "invalid_arguments"}
	}
	f := s.addFile(File{Name: args.Get("filename"), Size: size})
	return reply{FileID: f.ID, UploadURL: f.URL}
}

func (s *Server) completeUpload(args url.Values) reply {
	var named []File
	if json.Unmarshal([]byte(args.Get("files")), &named) != nil || len(named) != 1 {
		return reply{Error: "invalid_arguments"}
	}
	f := s.files[named[0].ID]
	switch {
	case f == nil || len(f.Content) != f.Size || f.Channel != "":
		return reply{Error: "file_not_found"}
	case !s.hasChannel(args.Get("channel_id")):
		return reply{Error: "channel_not_found"}
	}
	f.Channel, f.Thread = args.Get("channel_id"), args.Get("thread_ts")
	return reply{}
}

// serveFile sends a download without the token to a sign-in page, as Slack does.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch f := s.files[r.PathValue("id")]; {
	case f == nil:
		http.NotFound(w, r)
	case r.Method == http.MethodPost:
		f.Content = body
	case r.Header.Get("Authorization") != "Bearer "+BotToken:
		http.Redirect(w, r, "/signin", http.StatusFound)
	default:
		_, _ = w.Write(f.Content)
	}
}
