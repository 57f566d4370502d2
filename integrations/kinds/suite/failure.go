package suite

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"errand/integrations/kind"
	httpkind "errand/integrations/kinds/http"
	"errand/integrations/rest"
	"errand/locales"
	"errand/models/files"
)

// Reason is why a service turned a request down. Without one, the status decides.
type Reason int

// The reasons.
const (
	Throttled Reason = iota + 1
	// Exhausted is a quota that a short wait does not help with.
	Exhausted
	Gone
	Unlicensed
	// NotEnabled is an API that the company has yet to switch on.
	NotEnabled
	ScopeMissing
	TooLarge
	Unreadable
)

// Fault is what a service's refusal means, with its own words.
type Fault struct {
	Reason  Reason
	Message string
}

// Failure is a refusal that the model is told about.
type Failure struct {
	Fault
	Status int
	wait   time.Duration
}

// unanswered is a request about which the service has said nothing that can be relied on.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// Is reports whether an error is a failure for a reason.
func Is(err error, reason Reason) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Reason == reason
}

func (f *Failure) Error() string { return f.Unwrap().Error() }

// Unwrap returns the cause and the next step.
func (f *Failure) Unwrap() error {
	remedy := rest.Remedy(f.Status)
	if f.Status == http.StatusBadRequest { // no editor can change these tools
		remedy = locales.T("suite.bad_request")
	}
	switch f.Reason {
	case Throttled:
		remedy = locales.T("suite.throttled", "Seconds", int(max(f.wait, time.Minute).Seconds()))
	case Exhausted:
		remedy = locales.T("suite.exhausted")
	case Gone:
		remedy = locales.T("suite.gone")
	case Unlicensed:
		remedy = locales.T("suite.unlicensed")
	case NotEnabled:
		remedy = locales.T("suite.not_enabled")
	case ScopeMissing:
		remedy = locales.T("suite.scope_missing")
	case TooLarge:
		remedy = locales.T("suite.too_large", "Limit", files.MaxBytes>>20)
	case Unreadable:
		remedy = locales.T("suite.unreadable")
	}
	if f.Status < http.StatusMultipleChoices {
		return &locales.Error{Text: remedy}
	}
	return locales.E("suite.failed", "Remedy", remedy, "Answer", f.said())
}

func (f *Failure) said() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", f.Status, kind.Complaint(f.Message)), ": ")
}

func (c *Call) failure(answer kind.Answer) *Failure {
	failure := &Failure{Fault: c.kind.Explain(answer), Status: answer.Status}
	failure.wait, _ = httpkind.RetryAfter(answer)
	switch {
	case failure.Reason != 0:
	case answer.Status == http.StatusTooManyRequests:
		failure.Reason = Throttled
	case answer.Status == http.StatusNotFound, answer.Status == http.StatusGone:
		failure.Reason = Gone
	}
	return failure
}

// Refusal returns the error for an answer that is no success, such as a part of a batch.
func (c *Call) Refusal(answer kind.Answer) error {
	failure := c.failure(answer)
	switch {
	case failure.Reason == ScopeMissing && len(c.needs) > 0:
		challenge := fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, strings.Join(c.needs, " "))
		return fmt.Errorf("%w: %w: %w", kind.ErrRefused, failure, &kind.ChallengeError{Status: http.StatusForbidden, Challenges: []string{challenge}})
	case failure.Reason == 0 && answer.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w: %w", kind.ErrUnauthorized, locales.E("mcp.unauthorized", "Answer", failure.said()))
	}
	return failure
}
