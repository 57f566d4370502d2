package graphfake

import (
	"maps"
	"net/http"
	"slices"
)

type taskList struct {
	Object
	tasks []Object
}

func (g *Graph) listNamed(a *account, name string) *taskList {
	l := first(a.lists, func(l *taskList) bool { return l.Object["displayName"] == name })
	if l == nil {
		l = &taskList{Object: Object{"id": a.restID("lists", g.next()), "displayName": name, "wellknownListName": "none"}}
		a.lists = append(a.lists, l)
	}
	return l
}

func (g *Graph) blankTask(a *account) Object {
	return Object{"id": a.lastingID(g.next()), "title": "", "status": "notStarted", "importance": "normal", "body": bodyOf("")}
}

// AddTask puts one into a user's list, of which the main one is Tasks, and returns its id.
func (g *Graph) AddTask(user, list, title string) string {
	defer g.lock()()
	a := g.account(user)
	l, task := g.listNamed(a, list), g.blankTask(a).with(Object{"title": title})
	l.tasks = append(l.tasks, task)
	return task.text("id")
}

func (r request) listLists() reply {
	var lists []Object
	for _, l := range r.me.lists {
		lists = append(lists, l.Object)
	}
	return r.page(lists, pages{100, 100, true})
}

func onList(handle func(request, *taskList) reply) func(request) reply {
	return func(r request) reply {
		if l := first(r.me.lists, func(l *taskList) bool { return l.Object["id"] == r.ids[0] }); l != nil {
			return handle(r, l)
		}
		return missing(r.ids[0])
	}
}

func (r request) listTasks(l *taskList) reply { return r.filtered(l.tasks, pages{50, 1000, false}) }

func (r request) changeTask(task Object) reply {
	changed := task.with(r.body)
	due, valid := timeOf(changed, "dueDateTime")
	switch {
	case changed["title"] == "", !valid && changed["dueDateTime"] != nil:
		return refuse(http.StatusBadRequest, "invalidRequest", "The request is malformed or incorrect.")
	case valid:
		changed["dueDateTime"] = inUTC(due)
	}
	maps.Copy(task, changed)
	return ok(task)
}

func (r request) createTask(l *taskList) reply {
	task := r.blankTask(r.me)
	if answer := r.changeTask(task); answer.status != http.StatusOK {
		return answer
	}
	l.tasks = append(l.tasks, task)
	return created(task)
}

func (r request) onTask(l *taskList) reply {
	i := slices.IndexFunc(l.tasks, func(task Object) bool { return task["id"] == r.ids[1] })
	switch {
	case i < 0:
		return missing(r.ids[1])
	case r.method == http.MethodPatch:
		return r.changeTask(l.tasks[i])
	case r.method == http.MethodDelete:
		l.tasks = slices.Delete(l.tasks, i, i+1)
		return noContent
	}
	return ok(l.tasks[i])
}
