// Package files keeps the files that people attach and that tools return. Each is one person's alone.
package files

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"errand/locales"
	"errand/models"
)

const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 25 << 20
	// MaxCount is how many files a message may have.
	MaxCount = 10
	// Path is followed by a file's id in its address.
	Path = "/files/"
	// quota is how much of a person's files is kept. The oldest go first.
	quota = 1 << 30
)

// ErrTooLarge refuses a file above MaxBytes.
var ErrTooLarge = locales.E("files.too_large", "Limit", MaxBytes>>20)

// New describes a file in a thread. Its id derives from its name and content, so whatever names it is bound to both.
func New(thread *models.Thread, name string, content []byte) *models.File {
	file := &models.File{
		PersonID: thread.PersonID, ThreadID: thread.ID, Name: Name(name),
		MediaType: http.DetectContentType(content), Size: int64(len(content)), Content: append([]byte{}, content...),
	}
	file.ID = idOf(file)
	return file
}

func idOf(file *models.File) models.ID {
	sum := sha256.Sum256(file.Content)
	return models.DeriveID("file", string(file.ThreadID), file.Name, string(sum[:]))
}

// Keep stores a file, or moves one that is there to the file's conversation.
func Keep(tx *models.Tx, file *models.File) error {
	if file.Size > MaxBytes {
		return ErrTooLarge
	}
	if file.CreatedAt = tx.Now; file.ConversationID != "" {
		if moved, err := models.Update(tx, file, []string{"conversation_id", "created_at"}, ""); moved || err != nil {
			return err
		}
	}
	if added, err := models.InsertNew(tx, file); !added {
		return err
	}
	running := tx.Where("person_id = ?", file.PersonID).Model(&models.File{}).Select("id, workspace_id, SUM(size) OVER (ORDER BY created_at DESC, id) AS total")
	var over []models.ID
	if err := tx.Where("total > ?", quota).Table("(?) AS newest", running).Pluck("id", &over).Error; err != nil {
		return err
	}
	for some := range slices.Chunk(over, 500) { // a file's text has the file's id
		if err := errors.Join(tx.Where("id IN ?", some).Delete(&models.File{}).Error, tx.Where("id IN ?", some).Delete(&models.LongResult{}).Error); err != nil {
			return err
		}
	}
	return nil
}

// Own returns a person's file with its content, or ErrNotFound.
func Own(scope models.Scope, person, id models.ID) (*models.File, error) {
	file, err := models.One[models.File](scope.Where("id = ? AND person_id = ?", id, person))
	if err == nil && idOf(file) != id {
		return nil, fmt.Errorf("file %s is not what was stored", id)
	}
	return file, err
}

// Describe returns a person's file without its content, or nil.
func Describe(scope models.Scope, person, id models.ID) (*models.File, error) {
	return models.Optional[models.File](scope.Where("id = ? AND person_id = ?", id, person).Omit("content"))
}

// Name makes a name short, and free of folders and of characters that hide or reorder text.
func Name(given string) string {
	const longestStem, longestExtension = 70, 10
	name := strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, given[strings.LastIndexAny(given, `/\`)+1:]))
	extension := path.Ext(name)
	return cmp.Or(fmt.Sprintf("%.*s%.*s", longestStem, strings.TrimSuffix(name, extension), longestExtension, extension), "file")
}

// Label is a file's name with its size.
func Label(name string, size int64) string {
	switch {
	case size < 1<<10:
		return fmt.Sprintf("%s (%d B)", name, size)
	case size < 10<<20:
		return fmt.Sprintf("%s (%d KB)", name, (size+1<<9)>>10)
	}
	return fmt.Sprintf("%s (%d MB)", name, (size+1<<19)>>20)
}
