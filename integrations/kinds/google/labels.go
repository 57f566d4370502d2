package google

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
	"errand/locales"
)

func labelTools() []suite.Tool {
	return []suite.Tool{
		suite.Action(suite.About{
			Name: "mail_move", Title: locales.T("google.tool.mail_move"), Scopes: []string{movesMail},
			Description: "Move, archive, delete, label, star or mark emails, by adding and removing labels. To archive remove INBOX, to delete add TRASH, to mark as read remove UNREAD. There are also SPAM, STARRED, IMPORTANT and the person's own labels, by name.",
		}, moveMail),
		suite.Action(suite.About{
			Name: "mail_move_back", Title: locales.T("google.tool.mail_move_back"), Scopes: []string{movesMail},
			Description: "Undo a mail_move, giving each email the labels that it had.",
		}, moveMailBack),
	}
}

type label struct{ ID, Name string }

type labels []label

func isOwnLabel(id string) bool { return strings.HasPrefix(id, "Label_") }

func labelsOf(ctx context.Context, c *suite.Call) (labels, error) {
	all, err := suite.Get[struct{ Labels labels }](ctx, c, gmail.at(c, "/labels"), nil)
	return all.Labels, err
}

func (l labels) names(ids []string) []string {
	return suite.Each(ids, func(id string) string {
		if at := slices.IndexFunc(l, func(one label) bool { return one.ID == id }); at >= 0 {
			return l[at].Name
		}
		return id
	})
}

// ids returns those of some names. For an unknown one, it says which there are.
func (l labels) ids(names []string) (ids []string, err error) {
	for _, name := range names {
		at := slices.IndexFunc(l, func(one label) bool { return strings.EqualFold(one.Name, strings.TrimSpace(name)) })
		if at < 0 {
			return nil, locales.E("google.no_label", "Name", kind.Excerpt(name), "Known", strings.Join(suite.Each(l, func(one label) string { return one.Name }), ", "))
		}
		ids = append(ids, l[at].ID)
	}
	return ids, nil
}

type move struct {
	IDs    []string `json:"ids" min:"1" max:"25"`
	Add    []string `json:"add_labels,omitempty" max:"20"`
	Remove []string `json:"remove_labels,omitempty" max:"20"`
}

// moves is what mail_move_back takes. Emails that had different labels need different ones.
type moves struct {
	Reverse []move `json:"reverse" max:"25" jsonschema:"From the result of mail_move, unchanged."`
}

type moved struct {
	move
	Gone []string `json:"not_found,omitempty"`
	moves
}

// byID returns the move with the labels' ids in place of their names.
func (m move) byID(known labels) (_ move, err error) {
	if m.Add, err = known.ids(m.Add); err != nil {
		return m, err
	}
	m.Remove, err = known.ids(m.Remove)
	return m, err
}

func (m move) carryOut(ctx context.Context, c *suite.Call) error {
	_, err := c.Send(ctx, suite.Request{Method: http.MethodPost, URL: gmail.at(c, "/messages/batchModify"), JSON: struct {
		IDs    []string `json:"ids"`
		Add    []string `json:"addLabelIds,omitempty"`
		Remove []string `json:"removeLabelIds,omitempty"`
	}(m)})
	return err
}

func moveMail(ctx context.Context, c *suite.Call, wanted move) (result moved, err error) {
	if len(wanted.Add)+len(wanted.Remove) == 0 {
		return result, errNoChange
	}
	known, err := labelsOf(ctx, c)
	if err != nil {
		return result, err
	}
	m, err := wanted.byID(known)
	if err != nil {
		return result, err
	}
	// A mail lies in only one of these. Leaving the others is spelled out, so that it can be reversed.
	places := []string{"INBOX", "SPAM", "TRASH"}
	if slices.ContainsFunc(places, func(place string) bool { return slices.Contains(m.Add, place) }) {
		m.Remove = append(m.Remove, slices.DeleteFunc(places, func(place string) bool { return slices.Contains(m.Add, place) || slices.Contains(m.Remove, place) })...)
	}
	// Gmail passes over unknown ids in silence, and does not say what it changed.
	before, err := batch[message](ctx, c, "/messages/*", wanted.IDs, query("format", "minimal"))
	if err != nil {
		return result, err
	}
	m.IDs, result.Reverse = nil, []move{}
	for _, item := range before {
		switch {
		case suite.Is(item.err, suite.Gone):
			result.Gone = append(result.Gone, item.id)
		case item.err != nil:
			return result, item.err
		default:
			m.IDs = append(m.IDs, item.value.ID)
			result.note(item.value, m, known)
		}
	}
	if len(m.IDs) == 0 {
		return result, errGone
	}
	result.move = move{IDs: m.IDs, Add: wanted.Add, Remove: wanted.Remove}
	return result, m.carryOut(ctx, c)
}

// note adds what reverses a move for one mail.
func (r *moves) note(before message, m move, known labels) {
	add := known.names(slices.DeleteFunc(slices.Clone(m.Remove), func(id string) bool { return !before.has(id) }))
	remove := known.names(slices.DeleteFunc(slices.Clone(m.Add), before.has))
	if at := slices.IndexFunc(r.Reverse, func(other move) bool { return slices.Equal(other.Add, add) && slices.Equal(other.Remove, remove) }); at >= 0 {
		r.Reverse[at].IDs = append(r.Reverse[at].IDs, before.ID)
	} else if len(add)+len(remove) > 0 {
		r.Reverse = append(r.Reverse, move{IDs: []string{before.ID}, Add: add, Remove: remove})
	}
}

type movedBack struct {
	IDs []string `json:"ids"`
}

func moveMailBack(ctx context.Context, c *suite.Call, wanted moves) (movedBack, error) {
	result := movedBack{IDs: []string{}}
	known, err := labelsOf(ctx, c)
	if err != nil {
		return result, err
	}
	for i, m := range wanted.Reverse { // all are checked before any is made
		if wanted.Reverse[i], err = m.byID(known); err != nil {
			return result, err
		}
	}
	for _, m := range wanted.Reverse {
		if err := m.carryOut(ctx, c); err != nil {
			return result, err
		}
		result.IDs = append(result.IDs, m.IDs...)
	}
	return result, nil
}

var errNoChange = locales.E("google.no_change")
