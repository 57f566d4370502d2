package people

import (
	"slices"
	"unicode/utf8"

	"errand/locales"
	"errand/models"
)

// Notes go into every prompt, so they are few and short.
const (
	maxNotes     = 30
	maxNoteRunes = 500
)

// AddNote keeps a note for the acting person.
func AddNote(tx *models.Tx, note string) error {
	return editNotes(tx, func(notes []string) ([]string, error) {
		switch {
		case slices.Contains(notes, note):
			return notes, nil
		case utf8.RuneCountInString(note) > maxNoteRunes:
			return nil, locales.E("notes.too_long", "Limit", maxNoteRunes)
		case len(notes) >= maxNotes:
			return nil, locales.E("notes.too_many", "Limit", maxNotes)
		}
		return append(notes, note), nil
	})
}

// DeleteNote removes one of the acting person's notes, counted from 1.
func DeleteNote(tx *models.Tx, number int) error {
	return editNotes(tx, func(notes []string) ([]string, error) {
		if number < 1 || number > len(notes) {
			return nil, locales.E("notes.unknown", "Number", number)
		}
		return slices.Delete(notes, number-1, number), nil
	})
}

// DeleteNotes removes all of the acting person's notes.
func DeleteNotes(tx *models.Tx) error {
	return editNotes(tx, func([]string) ([]string, error) { return nil, nil })
}

// editNotes leaves no audit event, as notes are as private as conversations.
func editNotes(tx *models.Tx, edit func([]string) ([]string, error)) error {
	// This comes first, so that two edits at once do not start from the same notes.
	if err := tx.InvalidateCaches(); err != nil {
		return err
	}
	person, err := models.Get[models.Person](tx.Scope, tx.Actor.Person.ID)
	if err != nil {
		return err
	}
	if person.Notes, err = edit(person.Notes); err != nil {
		return err
	}
	return models.Save(tx, person, "notes")
}
