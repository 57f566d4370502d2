// Package templates holds ready-made integrations, one YAML file each.
package templates

import (
	"cmp"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"errand/locales"
	"errand/models/yamlfile"
)

//go:embed shipped/*.yaml
var shipped embed.FS

// Categories are in the order in which they are shown.
var Categories = []string{"projects", "knowledge", "development", "customers", "data", "other"}

// An id is a part of the console's addresses.
var validID = regexp.MustCompile(`^[\w.-]+$`)

// Shelf is the templates by category, the recommended first.
type Shelf []*Template

// Load reads the shipped templates and those in the operator's folder, if one
// is given. A file there replaces the shipped one with its name.
func Load(folder string) (shelf Shelf, err error) {
	builtIn, _ := fs.Sub(shipped, "shipped") // the name is valid
	if shelf, err = shelf.read(builtIn, "shipped"); err == nil && folder != "" {
		shelf, err = shelf.read(os.DirFS(folder), folder)
	}
	slices.SortFunc(shelf, Compare)
	return shelf, err
}

// Compare orders by category, then the recommended first, then by title.
func Compare(a, b *Template) int {
	rank := map[bool]int{true: -1}
	return cmp.Or(slices.Index(Categories, a.Category)-slices.Index(Categories, b.Category), rank[a.Recommended]-rank[b.Recommended],
		strings.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)))
}

func (s Shelf) read(folder fs.FS, shown string) (Shelf, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, locales.E("templates.no_folder", "Folder", shown)
	}
	files := map[string]string{}
	for _, entry := range entries {
		name, file := strings.ToLower(entry.Name()), filepath.Join(shown, entry.Name())
		extension := filepath.Ext(name)
		if extension != ".yaml" && extension != ".yml" || strings.HasPrefix(name, ".") {
			continue
		}
		template := &Template{ID: strings.TrimSuffix(name, extension)}
		if !validID.MatchString(template.ID) {
			return nil, locales.E("templates.bad_id", "File", file)
		} else if other, twice := files[template.ID]; twice {
			return nil, locales.E("templates.same_id", "File", file, "Other", other)
		}
		files[template.ID] = file
		if err := template.read(folder, entry.Name(), file); err != nil {
			return nil, err
		}
		s = append(slices.DeleteFunc(s, func(other *Template) bool { return other.ID == template.ID }), template)
	}
	return s, nil
}

func (t *Template) read(folder fs.FS, name, shown string) error {
	file, err := folder.Open(name)
	if err != nil {
		return locales.E("manifest.unreadable", "Cause", err)
	}
	defer file.Close()
	top, err := yamlfile.Read(shown, file, t)
	if err != nil {
		return err
	}
	return t.check(top)
}

// Find returns the template with an id, or nil.
func (s Shelf) Find(id string) *Template {
	if at := slices.IndexFunc(s, func(t *Template) bool { return strings.EqualFold(t.ID, id) }); at >= 0 {
		return s[at]
	}
	return nil
}
