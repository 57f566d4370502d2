package models

// File is what a person attached, or what a tool returned to them.
type File struct {
	Row
	PersonID ID
	ThreadID ID
	// ConversationID is empty until the turn that it came with runs.
	ConversationID ID
	// SourceID is the integration that returned it, if one did.
	SourceID ID
	Name     string
	// MediaType goes by the bytes.
	MediaType string
	Size      int64
	Content   []byte
}

// PassedFile is a file that a call's arguments name by a handle.
type PassedFile struct {
	Handle string `json:"handle"`
	// Label is its name and size.
	Label string `json:"label"`
}
