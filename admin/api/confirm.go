package api

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"errand/locales"
)

// Confirming is the part of a request that agrees to its effects on other people.
type Confirming struct {
	Confirm bool `query:"confirm"`
}

// confirmable is a request with a body, whose change may have such effects.
type confirmable[B any] struct {
	Confirming
	Body B
}

// unconfirmed undoes a change, and lists what it would do.
type unconfirmed []locales.Text

func (unconfirmed) Error() string { return "not confirmed" }

func (c Confirming) agree(effects []locales.Text) error {
	if c.Confirm || len(effects) == 0 {
		return nil
	}
	return unconfirmed(effects)
}

func (u unconfirmed) problem(lang locales.Lang) *Problem {
	problem := newProblem(http.StatusConflict, locales.T("api.unconfirmed"), lang)
	problem.Effects = each(u, func(effect locales.Text) string { return effect.In(lang) })
	return problem
}

// documentRefusals adds the answers that follow from an operation's parameters.
func documentRefusals(_ *huma.OpenAPI, op *huma.Operation) {
	add := func(status int, because func(*huma.Param) bool) {
		if like := op.Responses[strconv.Itoa(http.StatusForbidden)]; like != nil && slices.ContainsFunc(op.Parameters, because) {
			op.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: like.Content}
		}
	}
	add(http.StatusNotFound, func(p *huma.Param) bool { return p.In == "path" })
	add(http.StatusConflict, func(p *huma.Param) bool { return p.Name == "confirm" })
}
