package models

import (
	"errand/locales"
	"errand/models/yamlfile"
)

// Effect says how an action's card shows what it will do, and how it is taken back.
// The store, the YAML file, templates and the API all spell it alike.
type Effect struct {
	View CardView `json:"view,omitempty" yaml:"view,omitempty" of:"mail meeting"`
	// Fields names the argument for a part of the view, where the tool has another name for it.
	Fields map[string]string `json:"fields,omitempty" yaml:"fields,omitempty,flow"`
	Before *RecordRead       `json:"before,omitempty" yaml:"before,omitempty"`
	// After is what the record's fields become. Without it, each argument sets the field of its name.
	After yamlfile.JSON `json:"after,omitempty" yaml:"after,omitempty"`
	Undo  *Inverse      `json:"undo,omitempty" yaml:"undo,omitempty"`
}

// ShortKey implements yamlfile.Shorthand.
func (Effect) ShortKey() string { return "view" }

// CardView is a way to lay out arguments.
type CardView string

// The views.
const (
	AsMail    CardView = "mail"
	AsMeeting CardView = "meeting"
)

// RecordRead fetches the record that an action is about.
type RecordRead struct {
	Tool      string        `json:"tool" yaml:"tool"`
	Arguments yamlfile.JSON `json:"arguments,omitempty" yaml:"arguments,omitempty"`
	// Path is where the record lies in the result, and Show are the fields that say which one it is.
	Path string   `json:"path,omitempty" yaml:"path,omitempty"`
	Show []string `json:"show,omitempty" yaml:"show,omitempty,flow"`
}

// Inverse is the call that takes an action back.
type Inverse struct {
	Tool      string        `json:"tool" yaml:"tool"`
	Arguments yamlfile.JSON `json:"arguments,omitempty" yaml:"arguments,omitempty"`
	// Unless are the action's arguments whose effect it would not take back.
	Unless  []string `json:"unless,omitempty" yaml:"unless,omitempty,flow"`
	Minutes int      `json:"minutes,omitempty" yaml:"minutes,omitempty"`
}

// CardEffect is what one call's card shows of its effect.
type CardEffect struct {
	View   CardView          `json:"view,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
	// Own marks a tool that Errand defines, whose fields have names in each language.
	Own bool `json:"own,omitempty"`
	// Zone is the caller's, in which a time without an offset is meant.
	Zone string `json:"zone,omitempty"`
	// Domains are the organization's.
	Domains []string `json:"domains,omitempty"`
	// After comes from the arguments alone, so approvers see it too.
	After []RecordField `json:"after,omitempty"`
	// Record and Undo hold results, which are the caller's alone.
	Record *Record `json:"record,omitempty"`
	Undo   *Undo   `json:"undo,omitempty"`
	// Undoes is the call that this one takes back.
	Undoes ID `json:"undoes,omitempty"`
}

// Record is as much as a card shows of what was read.
type Record struct {
	// Before are the fields that the action changes, and Context others.
	Before  []RecordField `json:"before,omitempty"`
	Context []RecordField `json:"context,omitempty"`
	// Missing says why there are none.
	Missing locales.Text `json:"missing,omitzero"`
}

// RecordField is a value as JSON, under its path.
type RecordField struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

// Undo is a finished action's inverse.
type Undo struct {
	// Tool is its name within the integration, and Title what people read.
	Tool      string `json:"tool"`
	Title     string `json:"title"`
	Arguments string `json:"arguments,omitempty"`
	// Binding covers the account, the address and the inverse's definition.
	Binding ID   `json:"binding"`
	Until   Time `json:"until"`
	// Call is set once it has been asked for.
	Call ID `json:"call,omitempty"`
}

// Undoable reports whether the call's card offers Undo.
func (c *Call) Undoable() bool {
	return c.Effect != nil && c.Effect.Undo != nil && c.Effect.Undo.Call == "" && c.Effect.Undo.Until > Now()
}

// Undoes returns the call that this one takes back, if any.
func (c *Call) Undoes() ID {
	if c.Effect == nil {
		return ""
	}
	return c.Effect.Undoes
}
