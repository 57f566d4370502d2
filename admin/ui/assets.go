// Package ui holds the look that all of Errand's pages share.
package ui

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path"

	"github.com/gofiber/fiber/v2"
)

//go:generate go tool templ generate -path .. -log-level warn

//go:embed assets
var assetFiles embed.FS

// assets maps each file to its address, which changes with its content.
var assets = func() map[string]string {
	addresses := map[string]string{}
	names, _ := fs.Glob(assetFiles, "assets/*") // the pattern is valid
	for _, name := range names {
		content, _ := assetFiles.ReadFile(name) // it is embedded
		digest := sha256.Sum256(content)
		addresses[path.Base(name)] = "/" + name + "?v=" + hex.EncodeToString(digest[:6])
	}
	return addresses
}()

// Mount serves the stylesheet, the script and the icon.
func Mount(app fiber.Router) {
	app.Get("/assets/:name", func(c *fiber.Ctx) error {
		content, err := assetFiles.ReadFile("assets/" + c.Params("name"))
		if err != nil {
			return fiber.ErrNotFound
		}
		c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
		return c.Type(path.Ext(c.Params("name")), "utf-8").Send(content)
	})
}
