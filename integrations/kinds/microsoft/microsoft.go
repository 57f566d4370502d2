// Package microsoft holds the tools for Microsoft 365, which call Microsoft Graph.
package microsoft

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
)

// Service is Microsoft Graph. An integration's address ends in /v1.0.
var Service = suite.Service{
	Tools: sync.OnceValue(func() []suite.Tool {
		return slices.Concat(mailTools(), calendarTools(), fileTools(), teamsTools(), peopleTools(), taskTools())
	}),
	Prove: func(ctx context.Context, c *suite.Call) error {
		_, err := me(ctx, c)
		return err
	},
	Explain: explain,
}

func me(ctx context.Context, c *suite.Call) (user, error) {
	return suite.Get[user](ctx, c, "/me", url.Values{"$select": {"id,mail,userPrincipalName"}})
}

// explain reads Graph's error. Only Outlook has a code for a missing licence; the other services say it in words.
func explain(answer kind.Answer) suite.Fault {
	var body struct {
		Error struct{ Code, Message string }
	}
	_ = json.Unmarshal(answer.Body, &body) // without one, the status decides
	code, message := body.Error.Code, body.Error.Message
	fault := suite.Fault{Message: strings.Trim(code+": "+message, ": ")}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) })
	}
	switch {
	case code == "MailboxNotEnabledForRESTAPI", says("spo license", "license information", "valid office365 license", "mysite not found", "user's mysite"):
		fault.Reason = suite.Unlicensed
	case answer.Status == http.StatusUnauthorized && len(answer.Body) == 0: // Outlook's, for a user without a mailbox; a bad token gets words
		fault.Reason = suite.Unlicensed
	case strings.HasPrefix(message, "Missing scope permissions"):
		fault.Reason = suite.ScopeMissing
	case code == "ErrorInvalidIdMalformed":
		fault.Reason = suite.Gone
	case code == "ErrorTooManyObjectsOpened", code == "ErrorServerBusy":
		fault.Reason = suite.Throttled
	}
	return fault
}
