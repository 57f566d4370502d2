package extract

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/jpeg"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging brings the other formats

	"errand/integrations/kind"
)

const (
	mostPixels = 52_000_000
	// Providers scale down what is larger, and a history is sent again with each step.
	longestSide, mostPictureBytes = 1568, 500 << 10
)

// IsPicture reports whether a media type is one that models and browsers show, and that holds no script.
func IsPicture(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}

func picture(_ context.Context, data []byte) (Content, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Content{}, err
	}
	if int64(size.Width)*int64(size.Height) > mostPixels {
		return Content{}, ErrTooMuch
	}
	decoded, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return Content{}, err
	}
	// A photo may lie on its side, and a GIF may move, which not every provider takes.
	if format == "png" && max(size.Width, size.Height) <= longestSide && len(data) <= mostPictureBytes {
		return Content{Images: []kind.Image{{MediaType: "image/png", Data: data}}}, nil
	}
	shrunk, err := shrink(decoded)
	return Content{Images: []kind.Image{shrunk}}, err
}

func shrink(picture image.Image) (kind.Image, error) {
	small := imaging.Fit(picture, longestSide, longestSide, imaging.Linear)
	opaque := imaging.Overlay(imaging.New(small.Rect.Dx(), small.Rect.Dy(), color.White), small, image.Point{}, 1)
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, opaque, &jpeg.Options{Quality: 85})
	return kind.Image{MediaType: "image/jpeg", Data: encoded.Bytes()}, err
}
