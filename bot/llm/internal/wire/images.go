package wire

import (
	"encoding/base64"
	"net/http"
	"slices"

	"errand/bot/llm"
)

// Anthropic's limit, the lowest, counts the encoded bytes.
const maxEncodedImage = 5 << 20

var imageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func acceptable(image llm.Image) bool {
	return slices.Contains(imageTypes, image.MediaType) && base64.StdEncoding.EncodedLen(len(image.Data)) <= maxEncodedImage
}

// keepImages drops the other images and tells the model so.
func keepImages(entry llm.Entry, keep func(llm.Image) bool) llm.Entry {
	images := entry.Images
	entry.Images = nil
	for _, image := range images {
		// Providers check the bytes against the label, and tools mislabel.
		image.MediaType = http.DetectContentType(image.Data)
		if keep(image) {
			entry.Images = append(entry.Images, image)
		} else {
			entry.Text += "\n[An image was left out: you cannot be shown it.]"
		}
	}
	return entry
}

// DataURL writes an image as OpenAI's APIs take it.
func DataURL(image llm.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
