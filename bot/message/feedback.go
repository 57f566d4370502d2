package message

// The actions of a message's Feedback. Each carries the id of the answer.
const (
	RateUp   Action = "rate_up"
	RateDown Action = "rate_down"
	// Report opens a form, which says what it hands to the admins.
	Report Action = "report"
)
