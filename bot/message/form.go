package message

import (
	"slices"
	"strings"
)

// Form asks for values. One description serves a chat app's dialog and a page.
// Nothing in it is markup, and much of it may be a stranger's words.
type Form struct {
	// Action and ID come back with the values. A click with both opens the form again.
	Action Action
	ID     string

	Title string
	Intro string
	// Inputs is empty for a tool that takes no arguments.
	Inputs []Input
	Submit string
	Cancel string
}

// Input is one value to enter. Every value is a text, which is empty if nothing is entered.
type Input struct {
	Name  string
	Label string
	Help  string
	Kind  InputKind
	// Value is what it holds when the form opens.
	Value string
	// Options are those of OneOf and SeveralOf.
	Options []Option
	// Secret values are hidden where the surface can hide them, and never shown again.
	Secret    bool
	Optional  bool
	Multiline bool
}

// InputKind picks an input's control.
type InputKind string

// The kinds of input. Yes or no is a OneOf, as a switch cannot be left unanswered.
const (
	Text InputKind = ""
	// Number must come back digit for digit: a control that rounds will not do, and a text box will.
	Number InputKind = "number"
	// Date is like 2027-01-31.
	Date InputKind = "date"
	// OneOf holds the value of an option, and SeveralOf any number of them, joined by commas.
	OneOf     InputKind = "one"
	SeveralOf InputKind = "several"
)

// Option is a choice. Its value is short, and has no comma.
type Option struct{ Value, Label string }

// Chosen reports whether an option is part of the input's value.
func (i Input) Chosen(option Option) bool {
	return slices.Contains(strings.Split(i.Value, ","), option.Value)
}

// A form that keeps within these limits fits every surface.
const (
	FormInputs  = 40
	FormBytes   = 20_000 // in all of its texts
	InputRunes  = 3000   // in a value
	FormOptions = 100    // in one input
	OptionRunes = 75     // in an option's label
)

// OpensForm reports whether a click is answered with a form, unless it is refused.
func (b Button) OpensForm() bool {
	return b.Asks || slices.Contains([]Action{Edit, RunTool, Answer, Reason, Stand, EnterKey, NotNeeded}, b.Action)
}
