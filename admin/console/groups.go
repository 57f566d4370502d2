package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"errand/integrations/access"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func groupPages() []page {
	return []page{
		{"/groups", admins, groupList, map[string]handler{"add": addGroup}},
		{"/groups/:id", aGroup, groupDetails, map[string]handler{"rename": renameGroup, "leave": setMembers(false), "delete": deleteGroup}},
		{"/groups/:id/people", aGroup, pickMembers, map[string]handler{"join": setMembers(true)}},
	}
}

func urlValue(text string) string { return url.QueryEscape(text) }

func groupAddress(group *models.Group) string { return "/groups/" + string(group.ID) }

func aGroup(r *request) (err error) {
	if err = admins(r); err == nil {
		r.group, err = models.Get[models.Group](r.scope, r.param())
	}
	return err
}

func groupList(r *request) error {
	groups, err := people.Groups(r.scope)
	groups, more := models.Cut(slices.DeleteFunc(groups, func(g *models.Group) bool { return !models.Contains(g.Name, r.Paging().Search) }), r.Paging())
	var ids []models.ID
	for _, group := range groups {
		ids = append(ids, group.ID)
	}
	counts, failure := people.Headcounts(r.scope, ids)
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	return r.render(r.T("nav.groups"), func() templ.Component { return groupsPage(r, groups, counts, more) })
}

func addGroup(r *request) error {
	return r.write(func(tx *models.Tx) error {
		group, err := people.AddGroup(tx, r.value("name"))
		if err == nil {
			r.next = groupAddress(group)
		}
		return at("name", err)
	})
}

func groupDetails(r *request) error {
	members, more, err1 := people.List(people.Members(r.scope, r.group.ID), r.Paging())
	claimed, err2 := people.MemberIDs(r.scope, r.group.ID, true)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return r.render(r.group.Name, func() templ.Component { return groupPage(r, members, claimed, more) })
}

func renameGroup(r *request) error {
	return r.write(func(tx *models.Tx) error {
		present, err := models.Get[models.Group](tx.Scope, r.group.ID)
		if err != nil {
			return err
		}
		return cmp.Or(r.unchanged("name", present.Name, present.Name), at("name", people.RenameGroup(tx, present, r.value("name"))))
	})
}

func pickMembers(r *request) error {
	there, err1 := people.MemberIDs(r.scope, r.group.ID, false)
	choices, err2 := r.withPeople(nil, there)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return r.render(r.T("groups.add_people"), func() templ.Component { return memberPickerPage(r, choices) })
}

func setMembers(in bool) handler {
	return func(r *request) error {
		if in {
			r.next = groupAddress(r.group)
		}
		if len(r.ids("who")) == 0 {
			return locales.E("access.pick_somebody")
		}
		return r.write(func(tx *models.Tx) error { return people.SetMembers(tx, r.group, r.ids("who"), in) })
	}
}

func deleteGroup(r *request) error {
	r.next = "/groups"
	return r.write(func(tx *models.Tx) error {
		counts, err := people.Headcounts(tx.Scope, []models.ID{r.group.ID})
		effects := []locales.Text{locales.T("groups.delete_effect", "Count", counts[r.group.ID])}
		titles, unread := access.TitlesSharedWith(tx.Scope, r.group.ID)
		if len(titles) > 0 {
			effects = append(effects, locales.T("groups.delete_titles", "Names", strings.Join(titles, ", ")))
		}
		return cmp.Or(err, unread, people.DeleteGroup(tx, r.group), r.confirm(question{locales.T("editor.delete_title", "Title", r.group.Name), locales.T("groups.delete"), effects, true}))
	})
}
