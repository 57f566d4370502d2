// Package harness runs the built program against stand-ins for Slack, a model
// and a helpdesk, all on loopback.
//
//	o := harness.Start(t)
//	card := o.Ana.GetsCard(`use helpdesk_close_ticket {"id":"OPS-7"}`)
//	o.Ana.Clicks(card, "confirm")
//	assert.Contains(t, o.Now(card).Text, "Done.")
//	assert.Len(t, o.Desk.Calls(), 1)
//
// Start applies Workspace and serves it; New does neither. The model follows
// Obedient until a test gives it another script.
//
// A person's Says, Asks, GetsCard and Clicks return once Errand has nothing
// left to do, so that a test can also assert what did not happen. Their DM and
// Click return at once, for tests that hold a stand-in.
//
// A package that uses the harness needs a TestMain that calls Main.
package harness
