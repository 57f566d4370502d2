package teams

import (
	"cmp"
	"encoding/json"
	"strings"

	"errand/bot/surface"
)

// activity holds what Errand reads of an inbound one.
type activity struct {
	Type, ID, Name, Action string
	ChannelID, ServiceURL  string
	ReplyToID              string
	From, Recipient        account
	Conversation           struct{ ID, ConversationType, TenantID string }
	ChannelData            struct {
		Tenant tenant
		Team   struct{ ID, AADGroupID string }
	}
	Text, Locale, LocalTimezone string
	Entities                    []struct {
		Type, Text string
		Mentioned  account
	}
	Attachments []struct {
		ContentType, ContentURL, Name string
		Content                       struct{ DownloadURL string }
	}
	MembersAdded []account
	Value        json.RawMessage
}

type account struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	AADObjectID string `json:"aadObjectId,omitempty"`
}

type tenant struct {
	ID string `json:"id"`
}

const threadMark = ";messageid="

// user is the sender's id in Entra, which is the same for every bot. Only anonymous users have none.
func (got *activity) user() string { return cmp.Or(strings.ToLower(got.From.AADObjectID), got.From.ID) }

// address takes every conversation but a personal chat for public.
func (got *activity) address() surface.Address {
	channel, thread, _ := strings.Cut(got.Conversation.ID, threadMark)
	if got.Conversation.ConversationType == "channel" {
		thread = cmp.Or(thread, got.ReplyToID, got.ID)
	}
	return surface.Address{User: got.user(), Channel: channel, Thread: thread, Public: got.Conversation.ConversationType != "personal"}
}

// outgoing is an activity that Errand sends.
type outgoing struct {
	Type        string       `json:"type"`
	ID          string       `json:"id,omitempty"`
	Text        string       `json:"text,omitempty"`
	TextFormat  string       `json:"textFormat,omitempty"`
	Summary     string       `json:"summary,omitempty"`
	ReplyToID   string       `json:"replyToId,omitempty"`
	Attachments []attachment `json:"attachments,omitempty"`
	Entities    []streamInfo `json:"entities,omitempty"`
}

const cardType = "application/vnd.microsoft.card.adaptive"

type attachment struct {
	ContentType string `json:"contentType"`
	Content     card   `json:"content"`
}

type streamInfo struct {
	Type     string `json:"type"`
	Kind     string `json:"streamType"`
	Sequence int    `json:"streamSequence,omitempty"`
	ID       string `json:"streamId,omitempty"`
}
