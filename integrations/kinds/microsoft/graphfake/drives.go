package graphfake

import (
	"cmp"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// drive is a user's OneDrive, or without an owner a site's library, which everyone may use.
type drive struct {
	id, name, link string
	owner          *account
	items          []*item
}

type item struct {
	in       *drive
	id, path string
	isFolder bool
	data     []byte
	size     int
}

var itemNotFound = refuse(http.StatusNotFound, "itemNotFound", "The resource could not be found.")

func (g *Graph) newDrive(name, link string, owner *account) *drive {
	d := &drive{id: "b!" + base64.RawURLEncoding.EncodeToString(noise(48, link)), name: name, link: link, owner: owner}
	g.put(d, "").isFolder = true
	g.drives = append(g.drives, d)
	return d
}

func (d *drive) at(path string) *item {
	return first(d.items, func(i *item) bool { return strings.EqualFold(i.path, path) })
}

func (g *Graph) put(d *drive, path string) *item {
	i := d.at(path)
	if i == nil {
		if parent, _ := split(path); path != "" {
			g.put(d, parent).isFolder = true
		}
		i = &item{in: d, id: "01" + base32.StdEncoding.EncodeToString(noise(20, g.next())), path: path}
		d.items = append(d.items, i)
	}
	return i
}

// AddFile puts one, whose name may be a path, into a user's OneDrive or the library of a site that is named. It returns DRIVE/ITEM.
func (g *Graph) AddFile(userOrSite string, f File) string {
	defer g.lock()()
	link := "https://contoso.sharepoint.example/sites/" + url.PathEscape(userOrSite)
	d := first(g.drives, func(d *drive) bool { return d.link == link })
	if strings.Contains(userOrSite, "@") {
		d = g.account(userOrSite).drive
	} else if d == nil {
		d = g.newDrive("Documents", link, nil)
		g.sites = append(g.sites, Object{"id": "contoso.sharepoint.example," + guid(link) + "," + guid(link, 1), "displayName": userOrSite, "webUrl": link})
	}
	i := g.put(d, f.Name)
	i.data, i.size = f.Data, f.Size
	return d.id + "/" + i.id
}

func (g *Graph) anyItem(is func(*item) bool) *item {
	for _, d := range g.drives {
		if i := first(d.items, is); i != nil {
			return i
		}
	}
	return nil
}

func (r request) sees(d *drive) bool { return d.owner == nil || d.owner == r.me }

func (i *item) link() string { return i.in.link + "/" + (&url.URL{Path: i.path}).EscapedPath() }

func (i *item) object() Object {
	_, name := split(i.path)
	o := Object{
		"id": i.id, "name": cmp.Or(name, "root"), "size": cmp.Or(i.size, len(i.data)), "webUrl": i.link(), "parentReference": Object{"driveId": i.in.id},
		"lastModifiedDateTime": "2027-01-04T08:30:00Z", "lastModifiedBy": Object{"user": Object{"displayName": "Megan Bowen"}},
	}
	if i.isFolder {
		return o.with(Object{"folder": Object{}})
	}
	return o.with(Object{"file": Object{"mimeType": "application/octet-stream"}})
}

func onItem(handle func(request, *item) reply) func(request) reply {
	return func(r request) reply {
		i := r.me.drive.items[0]
		if len(r.ids) > 0 {
			i = r.anyItem(func(i *item) bool {
				return i.in.id == r.ids[0] && (len(r.ids) == 1 && i.path == "" || len(r.ids) > 1 && i.id == r.ids[1])
			})
		}
		if i == nil {
			return itemNotFound
		}
		if !r.sees(i.in) || i.in.owner == nil && !r.holds("Files.Read.All", "Files.ReadWrite.All") {
			return sharePoint.denial(nil)
		}
		return handle(r, i)
	}
}

func (r request) getItem(i *item) reply { return ok(r.selected(i.object())) }

func (r request) getShared() reply {
	link, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(r.ids[0], "u!"))
	i := r.anyItem(func(i *item) bool { return i.link() == string(link) })
	if err != nil || i == nil || !r.sees(i.in) {
		return refuse(http.StatusForbidden, "accessDenied", "The sharing link no longer exists, or you do not have permission to access it.")
	}
	return r.getItem(i)
}

func (r request) listChildren(folder *item) reply {
	var children []Object
	for _, i := range folder.in.items[1:] {
		if parent, _ := split(i.path); parent == folder.path {
			children = append(children, i.object())
		}
	}
	return r.page(children, pages{200, 999, true})
}

func (r request) getContent(i *item) reply {
	if i.isFolder {
		return itemNotFound
	}
	return reply{status: http.StatusFound, header: map[string]string{"Location": r.signedURL("/download/" + i.id)}}
}

func (r request) putContent(parent *item) reply {
	name := r.ids[2]
	if !parent.isFolder || strings.ContainsAny(name, `"*:<>?\|`) {
		return refuse(http.StatusBadRequest, "invalidRequest", "The provided name cannot contain any illegal characters.")
	}
	target := path.Join(parent.path, name)
	for n := 1; parent.in.at(target) != nil && r.query.Get("@microsoft.graph.conflictBehavior") == "rename"; n++ {
		target = path.Join(parent.path, fmt.Sprintf("%s %d%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name)))
	}
	i := r.put(parent.in, target)
	i.data = r.raw
	return created(i.object())
}

func (r request) deleteItem(gone *item) reply {
	if gone.path == "" {
		return sharePoint.denial(nil)
	}
	gone.in.items = slices.DeleteFunc(gone.in.items, func(i *item) bool { return i == gone || strings.HasPrefix(i.path, gone.path+"/") })
	return noContent
}

func (r request) listLibraries() reply {
	site := first(r.sites, func(site Object) bool { return site["id"] == r.ids[0] })
	d := first(r.drives, func(d *drive) bool { return d.link == site["webUrl"] })
	if d == nil {
		return itemNotFound
	}
	return ok(Object{"value": []Object{r.selected(Object{"id": d.id, "name": d.name, "webUrl": d.link})}})
}
