package teamsfake

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net/http"
	"regexp"
	"strings"
)

// inlineImage does not count towards a message's size.
var inlineImage = regexp.MustCompile(`data:image/\w+;base64,[\w+/=]+`)

func (s *Server) readFile(p *Post, w written) error {
	attached := w.Attachments[0]
	var content struct {
		UniqueID      string
		SizeInBytes   int
		AcceptContext json.RawMessage
	}
	_ = json.Unmarshal(attached.Content, &content) // an image has none
	switch encoded, isImage := strings.CutPrefix(attached.ContentURL, "data:"+attached.ContentType+";base64,"); {
	case isImage:
		picture, err := base64.StdEncoding.DecodeString(encoded)
		config, _, _ := image.DecodeConfig(bytes.NewReader(picture))
		if p.File = (File{Name: attached.Name, Content: picture}); len(encoded) > 1<<20 || config.Width == 0 || max(config.Width, config.Height) > 1024 {
			return errors.New("an image that is too large")
		}
		return err
	case strings.HasPrefix(p.Channel, "19:"):
		return errors.New("files are for personal chats")
	case attached.ContentType == "application/vnd.microsoft.teams.card.file.consent" && content.SizeInBytes > 0:
		p.Offered, p.consent = attached.Name, content.AcceptContext
	case attached.ContentType == "application/vnd.microsoft.teams.card.file.info" && s.files[content.UniqueID].Content != nil:
		p.File = s.files[content.UniqueID]
	default:
		return errors.New("an unknown attachment")
	}
	return nil
}

func (s *Server) upload(r *http.Request, body []byte) reply {
	file, open := s.files[r.PathValue("id")]
	if !open || r.Header.Get("Authorization") != "" || r.Header.Get("Content-Range") != fmt.Sprintf("bytes 0-%d/%d", len(body)-1, len(body)) {
		return badRequest("no such upload")
	}
	file.Content = body
	s.files[r.PathValue("id")] = file
	return reply{status: http.StatusCreated, body: object{}}
}

// Consent answers the offer of a file: "accept" or "decline".
func (u *User) Consent(offer Post, action string) int {
	s, a := u.server, u.Activity("invoke", u.Channel, "")
	value, id := object{"type": "fileUpload", "action": action, "context": offer.consent}, a["id"].(string)
	if action == "accept" {
		s.locked(func() { s.files[id] = File{Name: offer.Offered} })
		value["uploadInfo"] = object{"name": offer.Offered, "uniqueId": id, "fileType": "bin", "contentUrl": s.URL + "/drive/" + id, "uploadUrl": s.URL + "/drive/" + id + "?tempauth=secret"}
	}
	a["name"], a["value"], a["replyToId"] = "fileConsent/invoke", value, offer.ID
	status, _ := s.Deliver(a)
	return status
}
