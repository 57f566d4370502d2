package googlefake

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// AddContact gives the person a contact.
func (u *User) AddContact(name, email, phone, company string) {
	defer u.server.lock()()
	u.contacts = append(u.contacts, Object{
		"names": []Object{{"displayName": name}}, "emailAddresses": []Object{{"value": email}},
		"phoneNumbers": []Object{{"value": phone}}, "organizations": []Object{{"name": company}},
	})
	u.warm = false
}

// matching returns those of whom a word starts with the query, with the members that the mask names.
func (r *request) matching(people []Object) (found []Object) {
	wanted, _ := parseMask(r.get("readMask"))
	if err := r.method.checkMask(&schema{Ref: "Person"}, wanted); err != nil || len(wanted) == 0 {
		r.server.violation(r.Request, errors.Join(err, errors.New("readMask must name a person's fields")))
	}
	for _, person := range people {
		words := " " + text(as[[]Object](person["names"])[0]["displayName"]) + " " + text(as[[]Object](person["emailAddresses"])[0]["value"])
		if r.get("query") != "" && strings.Contains(strings.ToLower(words), " "+strings.ToLower(r.get("query"))) {
			found = append(found, object(wanted.keep(plain(person))))
		}
	}
	return found
}

// searchContacts finds nothing until an empty search has warmed its cache.
func searchContacts(r *request) any {
	if r.warm = r.warm || r.get("query") == ""; !r.warm {
		return Object{}
	}
	size, _ := strconv.Atoi(r.get("pageSize"))
	found, results := r.matching(r.contacts), []Object{}
	for _, person := range found[:min(len(found), cmp.Or(size, 10), 30)] {
		results = append(results, Object{"person": person})
	}
	return Object{"results": results}
}

func listContacts(r *request) any {
	if r.get("personFields") == "" {
		return invalid("personFields mask is required.")
	}
	return r.page("connections", r.contacts, 100, 1000)
}

func userinfo(r *request) any {
	name, _, _ := strings.Cut(r.Email, "@")
	return Object{"email": r.Email, "name": name}
}

// searchDirectory finds the server's users, each named as their address starts.
func searchDirectory(r *request) any {
	if r.get("sources") == "" || r.get("query") == "" {
		return invalid("Must request at least one source, and a query.")
	}
	var everyone []Object
	for _, email := range slices.Sorted(maps.Keys(r.server.users)) {
		name, _, _ := strings.Cut(email, "@")
		everyone = append(everyone, Object{"names": []Object{{"displayName": name}}, "emailAddresses": []Object{{"value": email}}, "organizations": []Object{{"title": "Buyer", "department": "Purchasing"}}})
	}
	return r.page("people", r.matching(everyone), 100, 500)
}
