package googlefake

import "slices"

type taskList struct {
	id, title string
	tasks     []Object
}

// AddTaskList gives the person another list, and returns its id.
func (u *User) AddTaskList(title string) string {
	defer u.server.lock()()
	list := &taskList{id: u.server.id("list"), title: title}
	u.lists = append(u.lists, list)
	return list.id
}

func listTaskLists(r *request) any {
	var lists []Object
	for _, list := range r.lists {
		lists = append(lists, Object{"id": list.id, "title": list.title})
	}
	return r.page("items", lists, 1000, 1000)
}

// onList runs a handler on the list that a request names, and on its task if it names one.
func (r *request) onList(then func(list *taskList, task int) any) any {
	at := slices.IndexFunc(r.lists, func(list *taskList) bool { return r.ids["tasklist"] == "@default" || r.ids["tasklist"] == list.id })
	if at < 0 {
		return NotFound
	}
	task := slices.IndexFunc(r.lists[at].tasks, func(task Object) bool { return task["id"] == r.ids["task"] })
	if task < 0 && r.ids["task"] != "" {
		return NotFound
	}
	return then(r.lists[at], task)
}

// listTasks treats every completed task as hidden, as are those that Google's own apps complete.
func listTasks(r *request) any {
	return r.onList(func(list *taskList, _ int) any {
		return r.page("items", slices.DeleteFunc(slices.Clone(list.tasks), func(task Object) bool {
			return task["deleted"] == true || task["status"] == "completed" && (r.get("showCompleted") == "false" || r.get("showHidden") != "true")
		}), 20, 100)
	})
}

// getTask also returns a deleted one, as Tasks does.
func getTask(r *request) any {
	return r.onList(func(list *taskList, task int) any { return list.tasks[task] })
}

// edited keeps only the day, in UTC, of when a task is due.
func (r *request) edited(task Object, keep func(Object)) any {
	if task = merge(task, r.body); task["due"] != nil {
		due := instant(Object{"dateTime": task["due"]})
		if due.IsZero() {
			return invalid("Request contains an invalid argument.")
		}
		task["due"] = due.UTC().Format("2006-01-02") + "T00:00:00.000Z"
	}
	keep(task)
	return task
}

func insertTask(r *request) any {
	return r.onList(func(list *taskList, _ int) any {
		return r.edited(Object{"id": r.server.id("task"), "status": "needsAction"}, func(task Object) { list.tasks = append(list.tasks, task) })
	})
}

func patchTask(r *request) any {
	return r.onList(func(list *taskList, at int) any {
		return r.edited(list.tasks[at], func(task Object) { list.tasks[at] = task })
	})
}

func deleteTask(r *request) any {
	return r.onList(func(list *taskList, task int) any {
		list.tasks[task]["deleted"] = true
		return nil
	})
}
