package ui

import (
	"context"
	"hash/crc32"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
)

// WasField carries what a form showed, so that it overwrites nobody's later change.
const WasField = "was"

// KeyField tells apart the forms of a page that share an action.
const KeyField = "form"

// Refusal is a form that was turned down.
type Refusal struct {
	// Action is a path.
	Action string
	// Field is empty if the fault is not one field's.
	Field, Text string
	Values      url.Values
	// Conflict is set if somebody else has changed the value.
	Conflict bool
}

// Post describes a form.
type Post struct {
	Action, Key, Class, Was string
	// Save is Typing or Changing for a form that needs no button.
	Save Saving
	// Popup sends it in a window of its own.
	Popup bool
	// Files lets it carry files.
	Files bool
	// Hidden are further names and values.
	Hidden []string
}

// Saving says when a form saves itself.
type Saving string

// The moments.
const (
	Typing   Saving = "typing"
	Changing Saving = "change"
)

// Input is a labelled field: a list with Options, a text area with Rows, or else a line.
type Input struct {
	Name, Label, Help, Value, Placeholder, Type, Error string
	Options                                            []Option
	Suggestions                                        []string
	Rows                                               int
	// Quiet hides the label from the eye.
	Secret, Focus, Optional, Mono, Quiet bool
}

// Option is one choice.
type Option struct {
	Value, Label, Help string
	Disabled           bool
}

// formState is what a form's fields learn from it.
type formState struct {
	id      string
	refusal *Refusal
	// told is set once a field has shown the refusal.
	told bool
}

type formKey struct{}

// Refused returns the refusal if it is that of a form.
func (p Page) Refused(action, key string) *Refusal {
	if path, _, _ := strings.Cut(action, "?"); p.Refusal != nil && p.Refusal.Action == path && p.Refusal.Values.Get(KeyField) == key {
		return p.Refusal
	}
	return nil
}

func (p Page) enter(ctx context.Context, post Post) (context.Context, *formState) {
	state := &formState{id: "f" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(post.Action+" "+post.Key))), 36), refusal: p.Refused(post.Action, post.Key)}
	return context.WithValue(ctx, formKey{}, state), state
}

func formOf(ctx context.Context) *formState {
	if state, inside := ctx.Value(formKey{}).(*formState); inside {
		return state
	}
	return &formState{id: "filter"}
}

// restored returns the input as it was typed, with its fault.
func (in Input) restored(form *formState) Input {
	if r := form.refusal; r != nil {
		if r.Values.Has(in.Name) && (!r.Conflict || in.Options == nil) {
			in.Value = r.Values.Get(in.Name)
		}
		if in.Focus = r.Field == in.Name; in.Focus {
			in.Error, form.told = r.Text, true
		}
	}
	return in
}

func (f *formState) checked(name, value string, stored bool) bool {
	if f.refusal == nil {
		return stored
	}
	return slices.Contains(f.refusal.Values[name], value)
}

func (in Input) attributes(id string) templ.Attributes {
	attributes := templ.Attributes{"id": id, "name": in.Name, "required": !in.Optional && in.Options == nil, "autofocus": in.Focus, "aria-describedby": id + "-notes"}
	if in.Error != "" {
		attributes["aria-invalid"] = "true"
	}
	if in.Placeholder != "" {
		attributes["placeholder"] = in.Placeholder
	}
	if in.Suggestions != nil {
		attributes["list"] = id + "-list"
	}
	if in.Mono || in.Secret {
		attributes["class"], attributes["spellcheck"], attributes["autocapitalize"] = "mono", "false", "off"
	}
	return attributes
}
