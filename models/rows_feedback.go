package models

// Rating is a thumb for an answer. It names no person, and its id is a hash.
type Rating struct {
	Row
	Up bool
}

// Report is a copy of a conversation that its person has handed to the admins.
type Report struct {
	Row
	PersonID, ThreadID ID
	Surface, Note      string
	Lines              []ReportLine `gorm:"serializer:json"`
	// Shortened is set if the conversation's start is left out.
	Shortened bool
}

// ReportLine is one thing that was said, asked of a tool, or returned.
type ReportLine struct {
	From Speaker `json:"from" enum:"person,errand,call,tool,left_out" doc:"Who speaks: a call is what the model asked of a tool, and left_out says what the copy lacks there."`
	Tool string  `json:"tool,omitempty" doc:"The tool that was called, or that answered."`
	Text string  `json:"text"`
}

// Speaker is where a line came from.
type Speaker string

// The speakers.
const (
	FromPerson Speaker = "person"
	FromErrand Speaker = "errand"
	FromCall   Speaker = "call"
	FromTool   Speaker = "tool"
	LeftOut    Speaker = "left_out"
)
