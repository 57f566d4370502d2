package models

// TeamsRoute is how one Teams app reaches a user, a conversation or the tenant.
type TeamsRoute struct {
	Row
	AppID string
	// Subject is a user's id, a conversation's, an email that was looked for in vain, or empty for the tenant.
	Subject string
	// ServiceURL came with a valid token.
	ServiceURL string
	// Member is the id that a user has for this app, and Conversation their personal chat.
	Member, Conversation string
	// Team is the team that a channel belongs to.
	Team string
	// Obstacle names why the subject could not be reached at TriedAt.
	Obstacle string
	TriedAt  Time
}
