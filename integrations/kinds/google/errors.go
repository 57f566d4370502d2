package google

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
)

// reasons holds the older APIs' words and the newer ones'. A quota's refusal may come as 403 as well as 429.
var reasons = map[string]suite.Reason{
	"rateLimitExceeded": suite.Throttled, "userRateLimitExceeded": suite.Throttled, "RATE_LIMIT_EXCEEDED": suite.Throttled,
	"dailyLimitExceeded": suite.Exhausted, "quotaExceeded": suite.Exhausted, "storageQuotaExceeded": suite.Exhausted,
	"accessNotConfigured": suite.NotEnabled, "SERVICE_DISABLED": suite.NotEnabled,
	"insufficientPermissions": suite.ScopeMissing, "ACCESS_TOKEN_SCOPE_INSUFFICIENT": suite.ScopeMissing,
	"notACalendarUser":        suite.Unlicensed,
	"exportSizeLimitExceeded": suite.TooLarge,
}

func explain(answer kind.Answer) suite.Fault {
	var body struct {
		Error struct {
			Message         string
			Errors, Details []struct{ Reason string }
		}
	}
	_ = json.Unmarshal(answer.Body, &body) // without one, the status decides
	fault := suite.Fault{Message: body.Error.Message}
	for _, given := range slices.Concat(body.Error.Errors, body.Error.Details) {
		if fault.Reason = reasons[given.Reason]; fault.Reason != 0 {
			return fault
		}
	}
	// These share their reason with unrelated refusals.
	if answer.Status == http.StatusBadRequest && (strings.Contains(fault.Message, "Mail service not enabled") || strings.Contains(fault.Message, "Must be a G Suite domain user")) {
		fault.Reason = suite.Unlicensed
	}
	return fault
}

// errGone stands for an item that Google still returns, marked as deleted.
var errGone = &suite.Failure{Fault: suite.Fault{Reason: suite.Gone}}

var errTooLarge = &suite.Failure{Fault: suite.Fault{Reason: suite.TooLarge}}
