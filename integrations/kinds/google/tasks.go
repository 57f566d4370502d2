package google

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"errand/integrations/kinds/suite"
	"errand/locales"
)

func taskTools() []suite.Tool {
	return []suite.Tool{
		suite.Read(suite.About{
			Name: "tasks_list", Title: locales.T("google.tool.tasks_list"), Scopes: []string{readsTasks},
			Description: "List the open to-dos on one of the person's lists in Google Tasks. Without a list it takes the default one, and names all lists.",
		}, listTasks),
		suite.Read(suite.About{
			Name: "tasks_read", Title: locales.T("google.tool.tasks_read"), Scopes: []string{readsTasks},
			Description: "Read a task in Google Tasks with its whole notes.",
		}, readTask),
		suite.Action(suite.About{
			Name: "tasks_create", Title: locales.T("google.tool.tasks_create"), Scopes: []string{writesTasks},
			Description: "Add a to-do to Google Tasks.",
		}, createTask),
		suite.Action(suite.About{
			Name: "tasks_update", Title: locales.T("google.tool.tasks_update"), Scopes: []string{writesTasks},
			Description: "Complete, reopen or edit a task in Google Tasks. Give only what changes.",
		}, changeTask),
		suite.Action(suite.About{
			Name: "tasks_delete", Title: locales.T("google.tool.tasks_delete"), Scopes: []string{writesTasks},
			Description: "Delete a task from Google Tasks.",
		}, deleteTask),
	}
}

const defaultList = "@default"

type task struct {
	ID, Title, Notes, Due, Status, Parent, WebViewLink string
	Deleted                                            bool
}

// taskView has what tasks_update takes even if it is empty, so that a change can be reversed.
type taskView struct {
	ID    string `json:"id"`
	List  string `json:"list"`
	Title string `json:"title"`
	Notes string `json:"notes"`
	Due   string `json:"due"`
	Done  bool   `json:"done"`
	Link  string `json:"web_link,omitempty"`
}

func (t task) view(list string) taskView {
	day, _, _ := strings.Cut(t.Due, "T") // it is a day in any zone, though written as midnight in UTC
	return taskView{ID: t.ID, List: cmp.Or(list, defaultList), Title: t.Title, Notes: t.Notes, Due: day, Done: t.Status == "completed", Link: t.WebViewLink}
}

type taskQuery struct {
	List string `json:"list,omitempty" jsonschema:"The list's id."`
	Done bool   `json:"include_done,omitempty"`
	suite.Paging
}

type taskLine struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Notes  string `json:"notes,omitempty"`
	Due    string `json:"due,omitempty"`
	Done   bool   `json:"done,omitempty"`
	Parent string `json:"part_of,omitempty"`
}

type listLine struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

type taskList struct {
	NextPage string     `json:"next_page,omitempty"`
	Lists    []listLine `json:"lists,omitempty"`
	Tasks    []taskLine `json:"tasks"`
}

func listTasks(ctx context.Context, c *suite.Call, q taskQuery) (result taskList, err error) {
	if q.List == "" && q.Page == "" {
		lists, err := list[listLine](ctx, c, tasks.at(c, "/users/@me/lists"), query("maxResults", "100"), "")
		if err != nil {
			return result, err
		}
		result.Lists = lists.entries()
	}
	done := strconv.FormatBool(q.Done) // Google's own apps hide what they complete
	found, err := list[task](ctx, c, tasks.at(c, "/lists/*/tasks", cmp.Or(q.List, defaultList)), query(
		"maxResults", strconv.Itoa(q.Size()), "showCompleted", done, "showHidden", done, "showAssigned", "true",
	), q.Page)
	result.NextPage, result.Tasks = found.NextPageToken, suite.Each(found.entries(), func(t task) taskLine {
		view := t.view(q.List)
		return taskLine{ID: t.ID, Title: t.Title, Notes: suite.Preview(t.Notes, 100), Due: view.Due, Done: view.Done, Parent: t.Parent}
	})
	return result, err
}

// TaskNamed is among the arguments of the tools for one task.
type TaskNamed struct {
	ID   string `json:"id"`
	List string `json:"list,omitempty" jsonschema:"The list's id, unless it is the default one."`
}

func (n TaskNamed) address(c *suite.Call) string {
	return tasks.at(c, "/lists/*/tasks/*", cmp.Or(n.List, defaultList), n.ID)
}

func readTask(ctx context.Context, c *suite.Call, named TaskNamed) (taskView, error) {
	t, err := suite.Get[task](ctx, c, named.address(c), nil)
	if err == nil && t.Deleted {
		err = errGone
	}
	return t.view(named.List), err
}

// taskEdit is what is written to a task.
type taskEdit struct {
	Title  *string `json:"title,omitempty"`
	Notes  *string `json:"notes,omitempty"`
	Status string  `json:"status,omitempty"`
	// Due is cleared by pointing to nil.
	Due **string `json:"due,omitempty"`
}

func (e *taskEdit) setDue(c *suite.Call, day string) error {
	if e.Due = new(*string); day == "" {
		return nil
	}
	at, _, err := c.Time(day)
	*e.Due = new(at.Format(time.DateOnly) + "T00:00:00Z")
	return err
}

type newTask struct {
	Title string `json:"title"`
	Notes string `json:"notes,omitempty"`
	Due   string `json:"due,omitempty" jsonschema:"A date, as 2027-01-31. Tasks have no time of day."`
	List  string `json:"list,omitempty" jsonschema:"The list's id, unless it is the default one."`
}

func createTask(ctx context.Context, c *suite.Call, wanted newTask) (taskView, error) {
	e := taskEdit{Title: &wanted.Title, Notes: &wanted.Notes}
	if err := e.setDue(c, wanted.Due); err != nil {
		return taskView{}, err
	}
	created, err := suite.Fetch[task](ctx, c, suite.Request{Method: http.MethodPost, URL: tasks.at(c, "/lists/*/tasks", cmp.Or(wanted.List, defaultList)), JSON: e})
	return created.view(wanted.List), err
}

type taskChange struct {
	TaskNamed
	Title *string `json:"title,omitempty"`
	Notes *string `json:"notes,omitempty"`
	Due   *string `json:"due,omitempty" jsonschema:"A date, as 2027-01-31, or an empty text for none."`
	Done  *bool   `json:"done,omitempty"`
}

func changeTask(ctx context.Context, c *suite.Call, wanted taskChange) (taskView, error) {
	e := taskEdit{Title: wanted.Title, Notes: wanted.Notes}
	if wanted.Done != nil {
		e.Status = map[bool]string{true: "completed", false: "needsAction"}[*wanted.Done]
	}
	if wanted.Due != nil {
		if err := e.setDue(c, *wanted.Due); err != nil {
			return taskView{}, err
		}
	}
	if e == (taskEdit{}) {
		return taskView{}, errNoChange
	}
	if _, err := readTask(ctx, c, wanted.TaskNamed); err != nil { // a deleted task would take the change, unseen
		return taskView{}, err
	}
	changed, err := suite.Fetch[task](ctx, c, suite.Request{Method: http.MethodPatch, URL: wanted.address(c), JSON: e})
	return changed.view(wanted.List), err
}

func deleteTask(ctx context.Context, c *suite.Call, named TaskNamed) (removed, error) {
	_, err := c.Send(ctx, suite.Request{Method: http.MethodDelete, URL: named.address(c)})
	return removed{ID: named.ID, Deleted: true}, err
}
