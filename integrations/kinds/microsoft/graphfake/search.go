package graphfake

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

// candidate is what Microsoft Search has indexed.
type candidate struct {
	resource   Object
	properties map[string]string
}

func (r request) search() reply {
	asked := r.body.Get("requests.0")
	entity, from, size := asked.Get("entityTypes.0").Str, int(asked.Get("from").Int()), int(asked.Get("size").Int())
	matches, valid := parseKQL(asked.Get("query.queryString").Str, "filetype", "from")
	if !valid || r.body.Get("requests.#").Int() != 1 || asked.Get("entityTypes.#").Int() != 1 || from < 0 || size < 1 || size > 500 {
		return badRequest("SearchRequest Invalid.")
	}
	var all []candidate
	in, allowed := sharePoint, false
	switch entity {
	case "driveItem":
		all, allowed = r.indexedItems(), r.holds("Files.Read.All", "Files.ReadWrite.All", "Sites.Read.All")
	case "site":
		for _, site := range r.sites {
			all = append(all, candidate{site, map[string]string{"": site.text("displayName")}})
		}
		allowed = r.holds("Sites.Read.All")
	case "chatMessage":
		all, in, allowed = r.indexedPosts(), teams, r.holds("Chat.Read", "Chat.ReadWrite") && r.holds("ChannelMessage.Read.All")
	}
	if !allowed {
		return refuse(http.StatusForbidden, "Forbidden", "Access to "+entity+" in Graph API requires further permissions.")
	}
	if r.me.unlicensed {
		return in.unlicensed()
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return !matches(c.properties) })
	container := Object{"total": len(all), "moreResultsAvailable": from+size < len(all)}
	var hits []Object
	for i, c := range all[min(from, len(all)):min(from+size, len(all))] {
		summary := fmt.Sprintf("<c0>%.150s</c0><ddd/>", c.properties[""])
		hits = append(hits, Object{"hitId": c.resource["id"], "rank": from + i + 1, "summary": summary, "resource": c.resource.with(Object{"@odata.type": "#microsoft.graph." + entity})})
		container["hits"] = hits // without any, the member is missing
	}
	return ok(Object{"value": []Object{{"searchTerms": []string{}, "hitsContainers": []Object{container}}}})
}

func (r request) indexedItems() (all []candidate) {
	for _, d := range r.drives {
		for _, i := range d.items[1:] {
			if r.sees(d) {
				all = append(all, candidate{i.object(), map[string]string{"": path.Base(i.path) + " " + string(i.data), "filetype": strings.TrimPrefix(path.Ext(i.path), ".")}})
			}
		}
	}
	return all
}

// indexedPosts have no body, and name their sender as a mail does.
func (r request) indexedPosts() (all []candidate) {
	for _, t := range r.talks {
		for _, p := range slices.Backward(t.posts) {
			if !t.has(r.me) || p["messageType"] != "message" {
				continue
			}
			name := p.text("from.user.displayName")
			hit := Object{"id": p["id"], "createdDateTime": p["createdDateTime"], "subject": "", "from": Object{"emailAddress": Object{"name": name}}, "chatId": t.id, "channelIdentity": Object{}}
			if t.team != "" {
				hit["channelIdentity"] = Object{"teamId": t.team, "channelId": t.id}
			}
			all = append(all, candidate{hit, map[string]string{"": strings.TrimSpace(plain(p.text("body.content"))), "from": name}})
		}
	}
	return all
}
