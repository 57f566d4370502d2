// Package slackfake is a Slack workspace on a loopback port, for tests. It
// refuses what Slack refuses, and sends events as Slack does.
//
//	slack := slackfake.Start(t)
//	ana := slack.AddUser(slackfake.User{Email: "ana@example.com", Locale: "de-DE"})
//	// Start the app with slack.Env(), or with slack.URL and the constants.
//	slack.DeliverTo(appURL + "/slack/events")
//
//	ana.DM("close OPS-7")
//	card := slack.WaitPost(slackfake.In(ana.Channel), slackfake.WithButton("confirm"))
//	ana.Click(card, "confirm")
//	slack.WaitPost(slackfake.Is(card), slackfake.Containing("Confirmed"))
//
// # People
//
// A [User] writes with DM, Mention, Reply and MentionIn, and presses buttons
// with Click and Stop. Each reports the app's HTTP status, or 0 if the app could
// not be reached, and is safe to call from any goroutine. A mention arrives as
// two events. [Sent.Retry] delivers a message again; [Server.Deliver] sends any
// other event. Every channel whose id starts with C, such as [General], exists.
//
// In a post with several items, [Post.Button] finds an item's button and
// [User.ClickValue] presses it. A link button is pressed like any other; the
// test itself visits its [Button.URL].
//
//	ana.ClickValue(reminder, "remind_later", reminder.Button("remind_later", "Calendar").Value)
//
// users.lookupByEmail finds everyone but outsiders and the deactivated.
//
// # Outside a conversation
//
// [User.Open] looks at a tab of the app; see [Server.WaitHome] and
// [Server.WaitPrompts]. [User.Command] types /errand, and [User.Shortcut] picks
// from a message's menu. [Server.PutGroup] and [User.SetDeactivated] change the
// workspace silently, and [Server.AnnounceGroups] and [User.Announce] send the events.
//
// # Modals
//
//	ana.Click(card, "enter_key")
//	modal := slack.WaitModal(ana)
//	faults, status := ana.Submit(modal, map[string]string{modal.Inputs[0].Name: "key"})
//
// A click's trigger id opens one modal. In place of Slack's three seconds, it
// lasts until the click is answered. A [Modal] closes when [User.Submit] gets
// status 200 and no faults, or when its user opens another; see [Server.Modals].
//
// # What the app wrote
//
// [Server.Posts] and [Server.WaitPost] see finished posts as they are now;
// [Post.Edits] counts their updates. Answers in progress are in [Server.Drafts]
// and [Server.WaitDraft], ephemeral messages in [Server.Ephemerals] and
// [Server.WaitEphemeral]. All take any number of [Match] conditions.
// [Server.Calls] lists requests. A wait ends when its condition holds; after a
// minute it fails the test and prints the workspace.
//
// # Faults
//
// [Server.Refuse], [Server.Throttle] and [Server.Break] fail a method's next
// call. [Server.HoldBefore] and [Server.HoldAfter] block it, before or after it
// takes effect:
//
//	hold := slack.HoldAfter("chat.postMessage")
//	ana.DM("hello")
//	hold.Wait() // Slack has the post, and the app doesn't know
//	app.Kill()
//	hold.Drop()
//
// # Socket Mode
//
// Until DeliverTo is called, events go over a socket that the app opened with
// [AppToken], and status 200 stands for its acknowledgement. See
// [Server.WaitSockets], [Server.Silence] and [Server.Disconnect].
package slackfake
