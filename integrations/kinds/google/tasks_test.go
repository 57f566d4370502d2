package google

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATaskIsCreatedChangedBackAndDeleted(t *testing.T) {
	d := newDesk(t)
	list := d.ana.AddTaskList("Home")
	assert.Equal(t, []string{"My Tasks", "Home"}, texts(d.ok("tasks_list", `{}`).Get("lists.#.title")))
	assert.Equal(t, "2027-03-02", d.ok("tasks_create", `{"title":"Early","due":"2027-03-02T00:30"}`).Get("due").Str, "it is the day in Berlin")

	created := d.ok("tasks_create", `{"title":"Call Bo","list":%s}`, list)
	id := created.Get("id").Str
	d.ok("tasks_update", `{"id":%s,"list":%s,"done":true,"due":"2027-03-05","notes":"About desks"}`, id, list)
	assert.JSONEq(t, `{"tasks":[]}`, d.ok("tasks_list", `{"list":%s}`, list).Raw)
	assert.JSONEq(t, `{"tasks":[{"id":"`+id+`","title":"Call Bo","notes":"About desks","due":"2027-03-05","done":true}]}`, d.ok("tasks_list", `{"list":%s,"include_done":true}`, list).Raw)

	d.ok("tasks_update", `%s`, created.Value())
	assert.JSONEq(t, created.Raw, d.ok("tasks_read", `{"id":%s,"list":%s}`, id, list).Raw)
	assert.Contains(t, d.refused("tasks_update", `{"id":%s,"list":%s}`, id, list), "Nothing was given")
	assert.Contains(t, d.refused("tasks_update", `{"id":%s,"list":%s,"due":"soon"}`, id, list), "no date")

	d.ok("tasks_delete", `{"id":%s,"list":%s}`, id, list)
	assert.Contains(t, d.refused("tasks_read", `{"id":%s,"list":%s}`, id, list), "The item is not there")
	assert.Contains(t, d.refused("tasks_update", `{"id":%s,"list":%s,"done":true}`, id, list), "The item is not there")
}
