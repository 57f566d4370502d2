package files

import (
	"mime"
	"strings"

	"errand/models"
)

// Headers serve a file so that a browser runs nothing in it. Only a picture keeps its type.
func Headers(file *models.File) map[string]string {
	mediaType := "application/octet-stream"
	if strings.HasPrefix(file.MediaType, "image/") { // by its bytes, which never say SVG
		mediaType = file.MediaType
	}
	return map[string]string{
		"Content-Type":                 mediaType,
		"Content-Disposition":          mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}),
		"Content-Security-Policy":      "sandbox; default-src 'none'",
		"Cross-Origin-Resource-Policy": "same-origin",
		"X-Content-Type-Options":       "nosniff",
		"Cache-Control":                "no-store",
	}
}
