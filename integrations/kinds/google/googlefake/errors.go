package googlefake

import (
	"net/http"
	"strings"
)

// Error is one of Google's refusals.
type Error struct {
	Status int
	// Reason is the older APIs' word, and Detail the newer ones'.
	Reason, Detail, Message string
	RetryAfter              string
}

// The refusals that a test can plan.
var (
	TooManyAtOnce = Error{Status: 429, Reason: "rateLimitExceeded", Message: "Too many concurrent requests for user"}
	RateLimit     = Error{Status: 403, Reason: "userRateLimitExceeded", Message: "User Rate Limit Exceeded"}
	DailyLimit    = Error{Status: 403, Reason: "dailyLimitExceeded", Message: "Daily Limit Exceeded"}
	NotEnabled    = Error{Status: 403, Reason: "accessNotConfigured", Detail: "SERVICE_DISABLED", Message: "This API has not been used in project 1234 before or it is disabled."}
	NoMailbox     = Error{Status: 400, Reason: "failedPrecondition", Message: "Mail service not enabled"}
	NoCalendar    = Error{Status: 403, Reason: "notACalendarUser", Message: "The user must be signed up for Google Calendar."}
	NotFound      = Error{Status: 404, Reason: "notFound", Message: "Requested entity was not found."}
	Changed       = Error{Status: 412, Reason: "conditionNotMet", Message: "Precondition Failed"}
	Backend       = Error{Status: 500, Reason: "backendError", Message: "Backend Error"}

	expired = Error{Status: 401, Reason: "authError", Message: "Request had invalid authentication credentials."}
	noScope = Error{Status: 403, Reason: "insufficientPermissions", Detail: "ACCESS_TOKEN_SCOPE_INSUFFICIENT", Message: "Request had insufficient authentication scopes."}
)

func invalid(message string) Error {
	return Error{Status: http.StatusBadRequest, Reason: "invalid", Message: message}
}

func (e Error) write(w http.ResponseWriter) {
	body := Object{"code": e.Status, "message": e.Message, "errors": []Object{{"domain": "global", "reason": e.Reason, "message": e.Message}}}
	if e.Detail != "" {
		body["details"] = []Object{{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "domain": "googleapis.com", "reason": e.Detail}}
	}
	if e.RetryAfter != "" {
		w.Header().Set("Retry-After", e.RetryAfter)
	}
	writeJSON(w, e.Status, Object{"error": body})
}

type fault struct {
	prefix      string
	skip, times int
	Error
}

// Refuse lets some calls pass, then refuses some, of the methods whose ids start so. Each part of a batch counts.
func (s *Server) Refuse(prefix string, skip, times int, refusal Error) {
	defer s.lock()()
	s.faults = append(s.faults, &fault{prefix, skip, times, refusal})
}

func (s *Server) planned(method string) (Error, bool) {
	for _, f := range s.faults {
		switch {
		case !strings.HasPrefix(method, f.prefix) || f.times == 0:
		case f.skip > 0:
			f.skip--
		default:
			f.times--
			return f.Error, true
		}
	}
	return Error{}, false
}
