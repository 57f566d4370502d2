package tunnel

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"errand/locales"
)

// identity is the content of a connector's key file. The connector makes the key, and a token enrols it.
type identity struct {
	Key string `json:"key"`
	// Enrolment is the digest of that token, which may then stay in the settings.
	Enrolment string `json:"enrolment"`
}

// A new key waits beside the old one until Errand has taken it, so that a mistyped token loses nothing.
const pendingSuffix = ".new"

func loadIdentity(path, token string) (id identity, pending bool, err error) {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
	id, err = readIdentity(path)
	switch {
	case err == nil && (token == "" || id.Enrolment == digest):
		return id, false, nil
	case token == "" && errors.Is(err, fs.ErrNotExist):
		return id, false, locales.E("tunnel.no_token", "Path", path)
	case token == "":
		return id, false, locales.E("tunnel.bad_key_file", "Path", path, "Cause", err)
	}
	if id, err = readIdentity(path + pendingSuffix); err == nil && id.Enrolment == digest {
		return id, true, nil // Errand may have taken it, and its answer been lost
	}
	id = identity{rand.Text() + rand.Text(), digest}
	if err := writeIdentity(path+pendingSuffix, id); err != nil {
		return id, false, locales.E("tunnel.cannot_save", "Path", path, "Cause", err)
	}
	return id, true, nil
}

func readIdentity(path string) (id identity, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return id, err
	}
	return id, json.Unmarshal(text, &id)
}

func writeIdentity(path string, id identity) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(id), file.Sync(), file.Close())
}
