package api

import (
	"cmp"
	"slices"

	"errand/models"
	"errand/models/people"
)

func groupRoutes(r *routes) {
	route(r.behind(admins), "list-groups", "GET /groups", models.MayRead, listGroups)
	route(r.behind(admins), "add-group", "POST /groups", models.MayWrite, addGroup)
	r = r.behind(aGroup)
	route(r, "get-group", "GET /groups/{group}", models.MayRead, func(c *call, _ *struct{}) (Group, error) { return c.groupOf(c.group.ID) })
	route(r, "rename-group", "PATCH /groups/{group}", models.MayWrite, renameGroup)
	command(r, "delete-group", "DELETE /groups/{group}", models.MayWrite, deleteGroup)
	route(r, "list-members", "GET /groups/{group}/members", models.MayRead, listMembers)
	command(r, "join-group", "POST /groups/{group}/members", models.MayWrite, joinGroup)
	command(r, "leave-group", "DELETE /groups/{group}/members/{person}", models.MayWrite, leaveGroup)
}

// Group is a set of people.
type Group struct {
	ID      models.ID `json:"id"`
	Name    string    `json:"name"`
	Members int       `json:"members" doc:"How many active people are in it."`
}

// GroupName is all that is set about a group.
type GroupName struct {
	Name string `json:"name" maxLength:"200"`
}

func (c *call) groupsOf(rows []*models.Group, more bool) (List[Group], error) {
	counts, err := people.Headcounts(c.scope, each(rows, func(g *models.Group) models.ID { return g.ID }))
	return listOf(rows, more, groupKey, func(g *models.Group) Group { return Group{g.ID, g.Name, counts[g.ID]} }), err
}

func (c *call) groupOf(id models.ID) (Group, error) {
	row, err := people.NamedGroup(c.scope, string(id))
	if err != nil {
		return Group{}, err
	}
	list, err := c.groupsOf([]*models.Group{row}, false)
	return list.Items[0], err
}

func listGroups(c *call, in *Browsing) (List[Group], error) {
	rows, err := people.Groups(c.scope)
	rows, more := models.CutBy(slices.DeleteFunc(rows, func(g *models.Group) bool { return !models.Contains(g.Name, in.Search) }), in.paging(), groupKey)
	list, failure := c.groupsOf(rows, more)
	return list, cmp.Or(err, failure)
}

func addGroup(c *call, in *with[GroupName]) (Group, error) {
	err := c.write(func(tx *models.Tx) (err error) {
		c.group, err = people.AddGroup(tx, in.Body.Name)
		return err
	})
	if err != nil {
		return Group{}, at("name", err)
	}
	return c.groupOf(c.group.ID)
}

func renameGroup(c *call, in *with[GroupName]) (Group, error) {
	if err := c.write(func(tx *models.Tx) error { return people.RenameGroup(tx, c.group, in.Body.Name) }); err != nil {
		return Group{}, at("name", err)
	}
	return c.groupOf(c.group.ID)
}

func deleteGroup(c *call, _ *struct{}) error {
	return c.write(func(tx *models.Tx) error { return people.DeleteGroup(tx, c.group) })
}

// Member is somebody in a group.
type Member struct {
	Mention
	Claimed bool `json:"claimed" doc:"Their sign-in put them in the group."`
}

func listMembers(c *call, in *Browsing) (List[Member], error) {
	rows, more, err1 := people.List(people.Members(c.scope, c.group.ID), in.paging())
	claimed, err2 := people.MemberIDs(c.scope, c.group.ID, true)
	return listOf(rows, more, personKey, func(p *models.Person) Member { return Member{mentionOf(p), claimed[p.ID]} }), cmp.Or(err1, err2)
}

// NewMembers are ids or emails.
type NewMembers struct {
	People []string `json:"people" minItems:"1" maxItems:"1000" nullable:"false" doc:"Ids or emails."`
}

func joinGroup(c *call, in *with[NewMembers]) error {
	ids, err := people.IDsOf(c.scope, in.Body.People)
	if err != nil {
		return at("people", err)
	}
	return c.write(func(tx *models.Tx) error { return people.SetMembers(tx, c.group, ids, true) })
}

func leaveGroup(c *call, in *struct {
	Person string `path:"person" doc:"An id or email."`
}) error {
	person, err := people.Named(c.scope, in.Person)
	if err != nil {
		return err
	}
	return c.write(func(tx *models.Tx) error { return people.SetMembers(tx, c.group, []models.ID{person.ID}, false) })
}
