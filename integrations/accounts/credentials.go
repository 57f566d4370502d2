package accounts

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"errand/locales"
	"errand/models"
)

// Credentials are what an account holds. They are stored sealed.
type Credentials struct {
	Username string `json:"username,omitempty"`
	Secret   string `json:"secret,omitempty"`
	// Values are by the name of their parameter.
	Values map[string]string `json:"values,omitempty"`
}

// Seal encrypts credentials for a row.
func Seal(tx *models.Tx, row models.ID, c Credentials) string {
	plain, _ := json.Marshal(c) // strings always encode
	return tx.Seal(row, plain)
}

// Unseal reverses Seal. A row with nothing sealed has empty credentials.
func Unseal(store *models.Store, row models.Row, sealed string) (c Credentials, err error) {
	if sealed == "" {
		return c, nil
	}
	plain, err := store.Unseal(row, sealed)
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(plain, &c)
}

// Tidied drops what comes along when a key is pasted.
func (c Credentials) Tidied(auth models.Auth) Credentials {
	c.Username = strings.TrimSpace(c.Username)
	if auth.Type == models.BasicAuth || auth.Type == models.LoginAuth {
		c.Secret = strings.Trim(c.Secret, "\r\n") // a password may end in a space
		return c
	}
	c.Secret = strings.TrimSpace(c.Secret)
	if words := strings.Fields(c.Secret); len(words) > 1 && (strings.EqualFold(words[0], auth.Prefix) || strings.EqualFold(words[0], "Bearer") && !strings.EqualFold(auth.Header, "Authorization")) {
		c.Secret = strings.TrimSpace(c.Secret[len(words[0]):])
	}
	return c
}

func (c Credentials) with(given Credentials) Credentials {
	values := map[string]string{}
	maps.Copy(values, c.Values)
	maps.Copy(values, given.Values)
	return Credentials{Username: cmp.Or(given.Username, c.Username), Secret: cmp.Or(given.Secret, c.Secret), Values: values}
}

func (c Credentials) equal(other Credentials) bool {
	return c.Username == other.Username && c.Secret == other.Secret && maps.Equal(c.Values, other.Values)
}

func (c Credentials) holdsEverySecret(to models.Connection) bool {
	for _, p := range to.Parameters {
		if p.From == models.FromAccount && p.Secret && c.Values[p.Name] == "" {
			return false
		}
	}
	return !to.Auth.TakesSecret() || c.Secret != ""
}

// Check says what the credentials lack for a connection.
func (c Credentials) Check(to models.Connection) error {
	switch {
	case to.Auth.TakesSecret() && c.Secret == "":
		return locales.E("accounts.lacks", "Field", "secret")
	case to.Auth.TakesUsername() && c.Username == "":
		return locales.E("accounts.lacks", "Field", "username")
	case to.Auth.Type == models.TokenAuth:
		if err := CheckValue(models.Parameter{Name: "secret", In: models.InHeader}, c.Secret); err != nil {
			return err
		}
	}
	for _, p := range to.Parameters {
		if p.From != models.FromAccount {
			continue
		}
		if c.Values[p.Name] == "" {
			return locales.E("accounts.lacks", "Field", p.Name)
		}
		if err := CheckValue(p, c.Values[p.Name]); err != nil {
			return err
		}
	}
	return nil
}
