package accounts

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

// Line is a ready connection for one person, with what it adds to each call.
type Line struct {
	Conn kind.Conn
	// Arguments join a call's own, out of the model's sight.
	Arguments map[string]json.RawMessage
	secrets   []string
}

// Open unseals what a person's calls need. The account is nil if the
// integration takes none. The caller adds the client.
func Open(store *models.Store, to *models.Integration, account *models.Account, person *models.Person) (*Line, error) {
	shared, err := Unseal(store, to.Row, to.Sealed)
	if err != nil {
		return nil, err
	}
	var own Credentials
	if account == nil {
		account = &models.Account{}
	} else if account.Address != to.Connection.Address() {
		return nil, locales.E("access.paused", "Integration", to.Title)
	}
	if own, err = Unseal(store, account.Row, account.Sealed); err != nil {
		return nil, err
	}
	if err := own.check(to.Connection); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(to.Connection)
	if err != nil {
		return nil, err
	}
	line := &Line{Conn: kind.Conn{
		Session:     string(models.DeriveID(string(to.ID), string(person.ID), string(account.ID), string(settings), to.Sealed, account.Sealed)),
		Integration: to.Name,
		URL:         to.Connection.URL,
		Transport:   kind.Transport(to.Connection.Transport),
		Command:     to.Connection.Command,
		Header:      http.Header{},
	}}
	for _, p := range to.Connection.Parameters {
		switch {
		case p.From == models.FromEmail:
			line.add(p, person.Email)
		case p.From == models.FromAccount:
			line.add(p, own.Values[p.Name])
		case !p.Secret:
			line.add(p, p.Value)
		case shared.Values[p.Name] == "":
			return nil, locales.E("accounts.shared_secret_missing", "Field", p.Name)
		default:
			line.add(p, shared.Values[p.Name])
		}
	}
	line.signIn(to.Connection.Auth, own)
	return line, nil
}

func (l *Line) add(p models.Parameter, value string) {
	if p.Secret {
		l.secrets = append(l.secrets, value)
	}
	literal, _ := Literal(p.Type, value) // checked when it was stored
	if p.Type != models.TextParameter {
		value = string(literal)
	}
	switch p.In {
	case models.InHeader:
		l.Conn.Header.Set(p.Name, value)
	case models.InQuery:
		if l.Conn.Query == nil {
			l.Conn.Query = url.Values{}
		}
		l.Conn.Query.Set(p.Name, value)
	case models.InEnv:
		l.Conn.Env = append(l.Conn.Env, p.Name+"="+value)
	case models.InArgument:
		if l.Arguments == nil {
			l.Arguments = map[string]json.RawMessage{}
		}
		l.Arguments[p.Name] = literal
	}
}

func (l *Line) signIn(auth models.Auth, c Credentials) {
	switch auth.Type {
	case models.TokenAuth:
		l.Conn.Header.Set(auth.Header, strings.TrimSpace(auth.Prefix+" "+c.Secret))
		l.secrets = append(l.secrets, c.Secret)
	case models.BasicAuth:
		pair := base64.StdEncoding.EncodeToString([]byte(c.Username + ":" + c.Secret))
		l.Conn.Header.Set("Authorization", "Basic "+pair)
		l.secrets = append(l.secrets, pair, c.Secret)
	}
}
