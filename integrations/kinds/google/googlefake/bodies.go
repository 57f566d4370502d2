package googlefake

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"path"
	"slices"
	"strings"
)

type bodyPart struct {
	header textproto.MIMEHeader
	data   []byte
}

func partsOf(r *http.Request, body []byte, wanted string) (parts []bodyPart, err error) {
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != wanted {
		return nil, fmt.Errorf("the body is not %s", wanted)
	}
	for reader := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, bodyPart{part.Header, data})
	}
}

// read checks a request against its method, and takes its record and its media.
func (r *request) read(body []byte) error {
	if err := r.method.checkQuery(r.URL.Query()); err != nil {
		return err
	}
	bodyType := r.Header.Get("Content-Type")
	switch how := r.get("uploadType"); {
	case (how != "") != strings.HasPrefix(r.URL.Path, "/upload/"):
		return errors.New("an upload needs its own path and an uploadType")
	case how == "multipart":
		parts, err := partsOf(r.Request, body, "multipart/related")
		if err != nil || len(parts) != 2 || len(parts[1].data) > 5<<20 {
			return errors.Join(err, errors.New("an upload in one request has a record, and media of up to 5 MB"))
		}
		body, bodyType, r.media, r.mediaType = parts[0].data, parts[0].header.Get("Content-Type"), parts[1].data, parts[1].header.Get("Content-Type")
	case how == "resumable":
		r.mediaType = r.Header.Get("X-Upload-Content-Type")
	}
	accepts := func(pattern string) bool { matches, _ := path.Match(pattern, r.mediaType); return matches }
	if r.get("uploadType") != "" && !slices.ContainsFunc(r.method.MediaUpload.Accept, accepts) {
		return fmt.Errorf("media of the type %q is not accepted", r.mediaType)
	}
	if r.method.Request == nil && len(body) == 0 {
		return nil
	}
	if err := json.Unmarshal(body, &r.body); err != nil || !strings.HasPrefix(bodyType, "application/json") {
		return errors.New("the body is not JSON")
	}
	return r.method.check(r.method.Request, r.body, "body")
}

// batch answers last to first, and each part for itself, even about the token. Parts beyond those that Gmail runs at once are throttled.
func (s *Server) batch(w http.ResponseWriter, r *http.Request, body []byte) {
	const most, atOnce = 100, 25
	parts, err := partsOf(r, body, "multipart/mixed")
	if err != nil || len(parts) == 0 || len(parts) > most {
		s.violation(r, errors.Join(err, errors.New("a batch has 1 to 100 parts"))).write(w)
		return
	}
	out := multipart.NewWriter(w)
	defer out.Close()
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+out.Boundary())
	for i, part := range slices.Backward(parts) {
		answer := httptest.NewRecorder()
		switch inner, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(part.data))); {
		case err != nil || part.header.Get("Content-Type") != "application/http" || !strings.HasPrefix(inner.RequestURI, "/gmail/"):
			s.violation(r, errors.Join(err, errors.New("a part is no request to Gmail"))).write(answer)
		case i >= atOnce:
			TooManyAtOnce.write(answer)
		default:
			inner.Header.Set("Authorization", r.Header.Get("Authorization"))
			s.serve(answer, inner, nil)
		}
		id := strings.Replace(part.header.Get("Content-ID"), "<", "<response-", 1)
		if to, err := out.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/http"}, "Content-ID": {id}}); err == nil {
			fmt.Fprintf(to, "HTTP/1.1 %d %s\r\n", answer.Code, http.StatusText(answer.Code))
			_ = answer.Header().Write(to)
			fmt.Fprintf(to, "\r\n%s", answer.Body)
		}
	}
}

// merge applies a patch: objects merge, null clears, and anything else replaces.
func merge(into, patch Object) Object {
	merged := Object{}
	maps.Copy(merged, into)
	for name, value := range patch {
		if inner, isObject := value.(Object); isObject {
			merged[name] = merge(object(merged[name]), inner)
		} else if merged[name] = value; value == nil {
			delete(merged, name)
		}
	}
	return merged
}

func object(value any) Object { return as[Object](value) }

func text(value any) string { return as[string](value) }

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// plain returns a copy with only the types that JSON decodes to.
func plain(record Object) (copied Object) {
	encoded, _ := json.Marshal(record)
	_ = json.Unmarshal(encoded, &copied)
	return copied
}

// mentions reports whether each word is in one of some texts.
func mentions(words string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(all, word) })
}
