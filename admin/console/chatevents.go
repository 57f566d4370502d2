package console

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"errand/admin/signin"
	"errand/admin/ui"
	"errand/bot/web"
	"errand/models"
)

// chatEvent is an update as HTML.
type chatEvent struct {
	Lines   string `json:"lines"`
	Draft   string `json:"draft"`
	Working string `json:"working"`
	Busy    bool   `json:"busy"`
}

// followChat answers with server-sent events. The browser says where it broke off.
func followChat(r *request) error {
	since, _ := strconv.ParseInt(cmp.Or(r.c.Get("Last-Event-ID"), r.Query.Get("since")), 10, 64) // anything else is the start
	chats, actor, id, ctx, signedIn := r.Chats, r.actor, r.chat.ID, r.ctx, signin.Of(r.c).Lasts
	page := ui.Page{Lang: r.Lang, Token: r.Token} // the stream must not keep the request's view alive
	r.c.Set(fiber.HeaderContentType, "text/event-stream")
	r.c.Set("X-Accel-Buffering", "no")
	r.c.Context().SetBodyStreamWriter(func(out *bufio.Writer) {
		html := func(c templ.Component, to *strings.Builder) { _ = c.Render(ctx, to) } // a builder takes anything
		fmt.Fprint(out, "retry: 1000\n")
		err := chats.Follow(ctx, actor, id, since, func(u web.Update) bool {
			if (u.Idle || u.Version != since) && !signedIn(ctx) {
				return false
			}
			if since = u.Version; u.Idle {
				fmt.Fprint(out, ":\n\n")
				return out.Flush() == nil
			}
			var lines, draft strings.Builder
			for _, line := range u.Lines {
				html(chatLine(page, line), &lines)
			}
			html(ui.Markdown(u.Draft.Text), &draft)
			fmt.Fprintf(out, "id: %d\ndata: ", u.Version)
			encoder := json.NewEncoder(out)
			encoder.SetEscapeHTML(false)
			return errors.Join(encoder.Encode(chatEvent{lines.String(), draft.String(), u.Draft.Working, u.Busy}), out.WriteByte('\n'), out.Flush()) == nil
		})
		if err != nil && !errors.Is(err, models.ErrNotFound) { // the browser tries again, and so learns of a deletion
			slog.Warn("follow a chat", "error", err)
		}
	})
	return nil
}
