// Package e2e tests the built program from the outside.
package e2e

import (
	"testing"

	"errand/cmd/errand/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Messages that make the obedient model call the helpdesk's tools.
const (
	readTicket  = `use helpdesk_get_ticket {"id":"OPS-7"}`
	closeTicket = `use helpdesk_close_ticket {"id":"OPS-7"}` // needs a card
)
