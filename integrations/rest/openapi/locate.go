package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"

	"errand/locales"
)

var (
	// How Swagger UI, Redoc, RapiDoc, Scalar and Elements are told their document, the surest first.
	settings = []*regexp.Regexp{
		regexp.MustCompile(`\bconfigUrl\\?["']?\s*:\s*\\?["'` + "`" + `]([^"'` + "`" + `\s]+)`),
		regexp.MustCompile(`(?i)(?:\b(?:spec-?url|apiDescriptionUrl|data-url)["']?\s*[=:]|Redoc\.init\()\s*["']([^"'\s]+)`),
		regexp.MustCompile(`\b(?:url|discoveryUrl|schemaUrl)\\?["']?\s*[:=]\s*(?:[\w.]+\s*\+\s*)?\\?["'` + "`" + `]([^"'` + "`" + `\s]+)`),
	}
	embedded = regexp.MustCompile(`\b(?:swaggerDoc|spec|data)["']?\s*[:=]\s*\{\s*"|id="swagger-data"[^>]*>\s*\{`)
	// The scripts that hold a page's settings, and not the viewer itself.
	starter = regexp.MustCompile(`(?i)<script[^>]*\bsrc\s*=\s*["']?((?:[^"'\s>]*/)?(?:[\w.-]*(?:init|config)[\w.-]*|index)\.js(?:\?[^"'\s>]*)?)["'\s>]`)
	viewer  = regexp.MustCompile(`(?i)swagger|redoc|rapi-?doc|scalar|openapi|elements-api`)
)

const maxLeads = 5

// locate returns the root of the document, for which a page that shows one may stand.
func (l *library) locate(from Source) (root *node, err error) {
	text, address := from.Text, webAddress(nil, from.Address)
	switch {
	case len(text) > 0 || from.Address == "":
		text, err = l.admit(text)
	case address == nil:
		err = locales.E("catalog.bad_url")
	default:
		text, address, err = l.download(address)
	}
	if err != nil {
		return nil, err
	}
	if isPage(text) {
		return l.behind(text, address)
	}
	if root, err = l.parse(text, address); err != nil {
		return nil, err
	}
	return root, checkVersion(root)
}

func isPage(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) }

func checkVersion(root *node) error {
	version := cmp.Or(root.get("openapi"), root.get("swagger"), root.get("swaggerVersion")).text()
	switch major, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), "."); {
	case major == "2" || major == "3", version == "" && root.get("paths").isObject():
		return nil
	case version != "":
		return locales.E("openapi.version", "Version", clip(version, 20))
	case root.get("item").isList() && root.get("info").isObject():
		return locales.E("openapi.postman")
	}
	return locales.E("openapi.not_a_document")
}

// behind finds the document that a page loads or holds.
func (l *library) behind(page []byte, address *url.URL) (*node, error) {
	if !viewer.Match(page[:min(len(page), 1<<20)]) {
		return nil, locales.E("openapi.web_page")
	}
	s := search{library: l, page: address, tried: map[string]bool{}}
	if address != nil {
		s.follow(cmp.Or(address.Query().Get("configUrl"), address.Query().Get("url")))
	}
	s.scan(page)
	for _, match := range starter.FindAllSubmatch(page, maxLeads) {
		if script := webAddress(address, html.UnescapeString(string(match[1]))); script != nil && s.found == nil {
			if text, _, err := l.download(script); err == nil {
				s.scan(text)
			}
		}
	}
	switch {
	case s.found != nil:
		return s.found, nil
	case s.failure != nil:
		return nil, locales.E("openapi.viewer_failed", "Cause", s.failure)
	}
	return nil, locales.E("openapi.viewer")
}

// A search follows a page's leads until one is a document.
type search struct {
	*library
	page    *url.URL
	tried   map[string]bool
	found   *node
	failure error
}

func (s *search) scan(text []byte) {
	for _, at := range embedded.FindAllIndex(text, maxLeads) {
		var raw json.RawMessage
		start := at[0] + bytes.IndexByte(text[at[0]:], '{')
		if s.found != nil || json.NewDecoder(bytes.NewReader(text[start:])).Decode(&raw) != nil {
			continue
		}
		if root, err := s.parse(raw, s.page); err == nil && checkVersion(root) == nil {
			s.found = root
		}
	}
	for _, setting := range settings {
		for _, match := range setting.FindAllSubmatch(text[:min(len(text), 1<<20)], maxLeads) {
			s.follow(strings.ReplaceAll(html.UnescapeString(string(match[1])), `\`, ""))
		}
	}
}

func (s *search) follow(lead string) {
	const sample = "petstore.swagger.io" // which a Swagger UI names until it is told otherwise
	address := webAddress(s.page, lead)
	if s.found != nil || lead == "" || address == nil || s.tried[address.String()] || len(s.tried) >= 2*maxLeads ||
		address.Host == sample && (s.page == nil || s.page.Host != sample) {
		return
	}
	s.tried[address.String()] = true
	root, err := s.load(address)
	if err == nil {
		err = checkVersion(root)
	}
	if err == nil {
		s.found = root
		return
	}
	// It may be Swagger UI's configuration.
	for _, named := range append([]*node{root}, root.get("urls").items()...) {
		s.follow(named.get("url").text())
	}
	s.failure = cmp.Or(s.failure, err)
}
