package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/bot/surface"
	"errand/locales"
)

// mostPages bounds the replies that are read, at 50 a page.
const mostPages = 4

var _ surface.ThreadReader = (*App)(nil)

// channelMessage is a message as Graph lists it.
type channelMessage struct {
	ID, MessageType, Subject string
	CreatedDateTime          time.Time
	DeletedDateTime          *time.Time
	From                     struct {
		User, Application struct{ ID, DisplayName string }
	}
	Body        struct{ ContentType, Content string }
	Attachments []struct{ Name, ContentType, Content string }
}

// earlier compares ids, which are times in milliseconds.
func earlier(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// ReadThread reads through Graph, which a team allows by adding the app.
func (a *App) ReadThread(ctx context.Context, at surface.Address, after, before string, most int) (excerpt surface.Excerpt, err error) {
	root, err := a.threadURL(ctx, at)
	var all []channelMessage
	if err == nil && after == "" {
		all = make([]channelMessage, 1)
		err = a.graph.get(ctx, root, &all[0])
	}
	next := root + "/replies?$top=50"
	for pages := 0; err == nil && next != ""; pages++ {
		// The token goes to no address but Graph's.
		if excerpt.Gaps = pages == mostPages || !strings.HasPrefix(next, a.graphURL+"/"); excerpt.Gaps {
			break
		}
		var page struct {
			Value []channelMessage
			Next  string `json:"@odata.nextLink"`
		}
		err = a.graph.get(ctx, next, &page)
		all, next = append(all, page.Value...), page.Next
		// Where the latest come first, the pages to come have been read before.
		if last := len(page.Value) - 1; last > 0 && earlier(page.Value[last].ID, page.Value[0].ID) < 0 && earlier(page.Value[last].ID, after) <= 0 {
			break
		}
	}
	in, lost := a.chatAt(ctx, at)
	if refused(err).status == http.StatusForbidden {
		return excerpt, errors.Join(locales.E("teams.thread_forbidden"), err)
	} else if err = cmp.Or(err, lost); err != nil {
		return excerpt, fmt.Errorf("read a thread in Teams: %w", err)
	}
	slices.SortFunc(all, func(a, b channelMessage) int { return earlier(a.ID, b.ID) })
	for _, m := range all {
		if m.MessageType == "message" && m.DeletedDateTime == nil && earlier(after, m.ID) < 0 && earlier(m.ID, before) < 0 {
			excerpt.Remarks = append(excerpt.Remarks, a.remark(at, in, m))
		}
	}
	if over := len(excerpt.Remarks) - max(most, 1); over > 0 {
		excerpt.Remarks, excerpt.Gaps = slices.Delete(excerpt.Remarks, 1, 1+over), true
	}
	return excerpt, nil
}

// threadURL asks for the team's id in Entra, which messages do not carry.
func (a *App) threadURL(ctx context.Context, at surface.Address) (string, error) {
	route, err := a.routes.get(ctx, at.Channel)
	if err != nil || route.Team == "" {
		return "", cmp.Or(err, surface.ErrUndeliverable)
	}
	var team struct{ AADGroupID string }
	err = a.connector.get(ctx, route.ServiceURL+"/v3/teams/"+url.PathEscape(route.Team), &team)
	return a.graphURL + "/teams/" + url.PathEscape(team.AADGroupID) + "/channels/" + url.PathEscape(at.Channel) + "/messages/" + url.PathEscape(at.Thread), err
}

func (a *App) remark(at surface.Address, in chat, m channelMessage) surface.Remark {
	by := cmp.Or(m.From.User, m.From.Application)
	remark := surface.Remark{
		Key: keyOf(at, m.ID), User: strings.ToLower(by.ID), Name: by.DisplayName, Own: strings.EqualFold(m.From.Application.ID, a.AppID), At: m.CreatedDateTime,
	}
	if remark.Own {
		remark.Ref = in.ref(m.ID)
	}
	lines := []string{m.Subject, m.Body.Content}
	if m.Body.ContentType == "html" {
		body := readMarkup(m.Body.Content)
		if lines[1] = body.text(); body.quoted() != nil {
			lines = append(lines, "> "+body.quoted().Text)
		}
	}
	for _, attached := range m.Attachments {
		if strings.Contains(attached.ContentType, ".card.") { // all that an alert has to say
			lines = append(lines, strings.Join(cardWords(gjson.Parse(attached.Content)), " "))
		} else if attached.Name != "" {
			remark.Files = append(remark.Files, attached.Name)
		}
	}
	remark.Text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	return remark
}
