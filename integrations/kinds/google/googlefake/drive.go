package googlefake

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The types of Google's own files.
const (
	native      = "application/vnd.google-apps."
	Document    = native + "document"
	Spreadsheet = native + "spreadsheet"
	Slides      = native + "presentation"
	Folder      = native + "folder"
	Shortcut    = native + "shortcut"
)

// File is one in Drive.
type File struct {
	ID, Name, Type, Parent string
	// Data is the content, and for a document its text.
	Data []byte
	// Pictures is how many bytes they add to a document's export, unless that is plain text.
	Pictures int
	Sheets   []*Sheet
	// Target is a shortcut's.
	Target   string
	Modified time.Time
	// Shared puts it on a shared drive, which only requests that say so reach.
	Shared, Trashed bool

	// byApp makes it one that the scope drive.file covers.
	byApp bool
}

// AddFile puts a file in the person's Drive, and returns its id.
func (u *User) AddFile(f File) string {
	defer u.server.lock()()
	return u.addFile(&f).ID
}

func (u *User) addFile(f *File) *File {
	f.ID, f.Parent, f.Modified = u.server.id("file"), cmp.Or(f.Parent, "root"), cmp.Or(f.Modified, time.Now())
	u.files = append(u.files, f)
	return f
}

// File returns one as it is stored. It panics if there is none.
func (u *User) File(id string) File {
	defer u.server.lock()()
	return *u.file(id)
}

func (u *User) file(id string) *File {
	if at := slices.IndexFunc(u.files, func(f *File) bool { return f.ID == id }); at >= 0 {
		return u.files[at]
	}
	return nil
}

func (r *request) granted(scope string) bool {
	return slices.Contains(r.scopes, "https://www.googleapis.com/auth/"+scope)
}

func (r *request) sees(f *File) bool {
	knowsShared := r.get("supportsAllDrives") == "true" || r.method.Parameters["supportsAllDrives"] == nil
	return f != nil && (!f.Shared || knowsShared) && (f.byApp || r.granted("drive.readonly") || r.granted("drive"))
}

// record has no more than Drive gives unless fields are named.
func (r *request) record(f *File) Object {
	record := Object{"id": f.ID, "name": f.Name, "mimeType": f.Type}
	if r.get("fields") == "" {
		return record
	}
	record["modifiedTime"], record["trashed"], record["webViewLink"] = f.Modified.UTC(), f.Trashed, "https://drive.example.com/"+f.ID
	if !strings.HasPrefix(f.Type, native) {
		record["size"] = strconv.Itoa(len(f.Data))
	}
	if !f.Shared {
		record["owners"] = []Object{{"emailAddress": r.Email, "me": true}}
	}
	if f.Target != "" {
		record["shortcutDetails"] = Object{"targetId": f.Target}
	}
	return record
}

var (
	term      = regexp.MustCompile(`^(?:(trashed = false)|(fullText contains |mimeType = |modifiedTime >= |)'((?:[^'\\]|\\['\\])*)'( in parents)?)(?: and |$)`)
	unescaped = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
)

func listFiles(r *request) any {
	found := slices.DeleteFunc(slices.Clone(r.files), func(f *File) bool {
		return !r.sees(f) || f.Shared && (r.get("includeItemsFromAllDrives") != "true" || r.get("corpora") != "allDrives")
	})
	for rest := r.get("q"); rest != ""; {
		match := term.FindStringSubmatch(rest)
		if match == nil {
			return invalid("Invalid Value")
		}
		if match[2] == "fullText contains " && r.get("orderBy") != "" {
			return Error{Status: 403, Reason: "forbidden", Message: "Sorting is not supported for queries with fullText terms."}
		}
		value := unescaped.Replace(match[3])
		found, rest = slices.DeleteFunc(found, func(f *File) bool {
			return !map[string]bool{
				"trashed = false": !f.Trashed, "fullText contains ": mentions(value, f.Name, string(f.Data)), "mimeType = ": f.Type == value,
				"modifiedTime >= ": !f.Modified.Before(instant(Object{"dateTime": value})), " in parents": f.Parent == value,
			}[match[1]+match[2]+match[4]]
		}), rest[len(match[0]):]
	}
	if r.get("orderBy") == "modifiedTime desc" {
		slices.SortStableFunc(found, func(a, b *File) int { return b.Modified.Compare(a.Modified) })
	}
	var records []Object
	for _, f := range found {
		records = append(records, r.record(f))
	}
	return r.page("files", records, 100, 1000)
}

func getFile(r *request) any {
	switch f := r.file(r.ids["fileId"]); {
	case !r.sees(f):
		return NotFound
	case r.get("alt") != "media":
		return r.record(f)
	case strings.HasPrefix(f.Type, native):
		return Error{Status: 403, Reason: "fileNotDownloadable", Message: "Only files with binary content can be downloaded. Use Export with Docs Editors files."}
	default:
		return download{f.Type, f.Data}
	}
}

func exportFile(r *request) any {
	f, wanted := r.file(r.ids["fileId"]), r.get("mimeType")
	if !r.sees(f) {
		return NotFound
	}
	if wanted != "text/plain" && len(f.Data)+f.Pictures > 10<<20 {
		return Error{Status: 403, Reason: "exportSizeLimitExceeded", Message: "This file is too large to be exported."}
	}
	switch f.Type + " " + wanted {
	case Document + " text/plain", Slides + " text/plain":
		return download{wanted, append([]byte("\uFEFF"), f.Data...)}
	case Document + " text/markdown":
		return download{wanted, []byte(string(f.Data) + "\n\n[image1]: <data:image/png;base64," + strings.Repeat("A", f.Pictures) + ">")}
	case Document + " application/pdf", Slides + " application/pdf":
		return download{wanted, append([]byte("%PDF-1.4\n"), f.Data...)}
	case Spreadsheet + " application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":
		return download{wanted, workbook(f.Sheets)}
	}
	return invalid("The requested conversion is not supported.")
}

func createFile(r *request) any {
	f := &File{Name: text(r.body["name"]), Type: cmp.Or(text(r.body["mimeType"]), r.mediaType), Data: r.media, byApp: true}
	for _, f.Parent = range texts(r.body["parents"]) {
		if parent := r.file(f.Parent); f.Parent != "root" && (!r.sees(parent) || parent.Type != Folder) {
			return NotFound
		}
	}
	return r.record(r.addFile(f))
}

func updateFile(r *request) any {
	f := r.file(r.ids["fileId"])
	if !r.sees(f) {
		return NotFound
	}
	if !f.byApp && !r.granted("drive") {
		return Error{Status: 403, Reason: "appNotAuthorizedToFile", Message: "The user has not granted the app write access to the file."}
	}
	f.Trashed = r.body["trashed"] == true
	return r.record(f)
}
