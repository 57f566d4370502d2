package teams

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/surface"
	"errand/bot/teams/teamsfake"
	"errand/integrations/egress"
	"errand/models"
	"errand/models/seal"
)

// office is an app between the stand-in and an inbox that keeps what it gets.
type office struct {
	*teamsfake.Server
	app    *App
	config Config
	ana    *teamsfake.User

	mu      sync.Mutex
	said    []surface.Said
	failure error
	click   func(surface.Click)
	submit  func(surface.Submission) map[string]string
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), Keys: seal.NewKey()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	n := &office{Server: teamsfake.Start(t)}
	guard, err := egress.New([]string{n.Address})
	require.NoError(t, err)
	n.config = Config{
		Registration{teamsfake.AppID, teamsfake.TenantID, teamsfake.Secret}, Cloud{n.URL + "/openid", n.URL + "/login/{tenant}", n.URL + "/graph"},
		store, store.Home, guard.Client(),
	}
	n.restart()
	n.ana = n.AddUser(teamsfake.User{Email: "ana@example.com", Name: "Ana"})
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, response := n.app.Receive(r.Context(), n, r.Header.Get("Authorization"), body)
		w.WriteHeader(status)
		_, _ = w.Write(response)
	}))
	t.Cleanup(endpoint.Close)
	n.DeliverTo(endpoint.URL)
	return n
}

// restart forgets all but the store.
func (n *office) restart() {
	n.app = New(n.config)
	n.app.pace = 10 * time.Millisecond
}

func (n *office) Hear(_ context.Context, said surface.Said) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.said = append(n.said, said)
	return n.failure
}

func (n *office) Click(_ context.Context, click surface.Click) error {
	n.click(click)
	return n.failure
}

func (n *office) Submit(_ context.Context, form surface.Submission) (map[string]string, error) {
	return n.submit(form), n.failure
}

func (n *office) heard() []surface.Said {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.said)
}

func (n *office) last() surface.Said { return n.heard()[len(n.heard())-1] }

func (n *office) count(kind string) int {
	return len(slices.DeleteFunc(n.Calls(), func(call string) bool { return call != kind }))
}

// show sends a message to Ana, who has written before.
func (n *office) show(t *testing.T, m message.Message) teamsfake.Post {
	t.Helper()
	n.ana.DM("hello")
	_, err := n.app.Send(t.Context(), n.last().At, "", m)
	require.NoError(t, err)
	posts := n.Posts()
	return posts[len(posts)-1]
}

func says(text string) message.Message { return message.Message{Markdown: text} }
