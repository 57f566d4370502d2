package api

import (
	"net/http"

	"errand/locales"
)

// Confirming is the part of a request that agrees to its effects on other people.
type Confirming struct {
	Confirm bool `query:"confirm" doc:"Agrees to the effects on other people, which are otherwise answered with 409."`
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
