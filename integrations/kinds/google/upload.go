package google

import (
	"bytes"
	"context"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path"

	"errand/integrations/kinds/suite"
)

// media is content, with the record that it is to become.
type media struct {
	record    any
	mediaType string
	data      []byte
}

// upload sends small content in one request. For more, Google wants to be asked for an address first.
func upload[T any](ctx context.Context, c *suite.Call, to api, route string, values url.Values, m media) (created T, err error) {
	const small = 5_000_000
	request := suite.Request{Method: http.MethodPost, URL: to.root(c.Base) + "/upload" + to.route(route), Query: values}
	if len(m.data) <= small {
		var body bytes.Buffer
		parts := multipart.NewWriter(&body)
		for _, content := range []media{{mediaType: "application/json; charset=UTF-8", data: []byte(suite.JSON(m.record))}, m} {
			part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {content.mediaType}}) // a buffer takes anything
			_, _ = part.Write(content.data)
		}
		parts.Close()
		values.Set("uploadType", "multipart")
		request.Body, request.Header = body.Bytes(), http.Header{"Content-Type": {"multipart/related; boundary=" + parts.Boundary()}}
		return suite.Fetch[T](ctx, c, request)
	}
	values.Set("uploadType", "resumable")
	request.JSON, request.Header, request.Reads = m.record, http.Header{"X-Upload-Content-Type": {m.mediaType}}, true // nothing exists until the content has come
	session, err := c.Send(ctx, request)
	if err != nil {
		return created, err
	}
	return suite.Fetch[T](ctx, c, suite.Request{Method: http.MethodPut, URL: session.Header.Get("Location"), Body: m.data, Header: http.Header{"Content-Type": {m.mediaType}}})
}

// typeOf goes by the name first, as the bytes of an Office file say only that it is a ZIP archive.
func typeOf(name string, data []byte) string {
	named := officeTypes[path.Ext(name)]
	for _, candidate := range []string{named, mime.TypeByExtension(path.Ext(name)), http.DetectContentType(data)} {
		if mediaType, _, err := mime.ParseMediaType(candidate); err == nil {
			return mediaType
		}
	}
	return "application/octet-stream"
}

// officeTypes are missing from Go's own table where the system has none.
var officeTypes = map[string]string{
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
