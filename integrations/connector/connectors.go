// Package connector keeps connectors and their services, and carries integrations' connections through them.
package connector

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"errand/locales"
	"errand/models"
	"errand/models/passes"
	"errand/models/tokens"
)

// TokenLife is how long a one-time token can be used.
const TokenLife = 24 * time.Hour

const (
	// tokenPrefix lets secret scanners know a token.
	tokenPrefix    = "errand_connector_"
	mostConnectors = 100
)

var (
	errAdminsOnly = locales.E("rule.admins_only")
	validName     = regexp.MustCompile(`^[a-z][a-z0-9-]{1,39}$`)
)

func tidy(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func event(name, subject string) models.AuditEvent {
	return models.AuditEvent{Event: name, Subject: subject, Outcome: string(models.Done)}
}

// Find returns the connector with a name.
func Find(scope models.Scope, name string) (*models.Connector, error) {
	found, err := models.Optional[models.Connector](scope.Where("name = ?", tidy(name)))
	if found == nil {
		return nil, cmp.Or(err, locales.E("connector.unknown", "Name", name, "Cause", models.ErrNotFound))
	}
	return found, nil
}

// Ensure lets an admin add a connector, unless it is there. It can do nothing until it is enrolled.
func Ensure(tx *models.Tx, name string) (created bool, err error) {
	if !tx.Actor.IsAdmin() {
		return false, errAdminsOnly
	}
	all, err := models.List[models.Connector](tx.All())
	switch name = tidy(name); {
	case err != nil || slices.ContainsFunc(all, func(c *models.Connector) bool { return c.Name == name }):
		return false, err
	case !validName.MatchString(name):
		return false, locales.E("catalog.bad_name", "Name", name)
	case len(all) >= mostConnectors:
		return false, locales.E("connector.too_many", "Limit", mostConnectors)
	}
	return true, cmp.Or(models.Insert(tx, &models.Connector{Name: name}), tx.Audit(event("connector.created", name)))
}

// Add is Ensure for a name that must be new.
func Add(tx *models.Tx, name string) error {
	created, err := Ensure(tx, name)
	if err == nil && !created {
		return locales.E("connector.name_taken", "Name", tidy(name))
	}
	return err
}

func forAdmin(tx *models.Tx, name string) (*models.Connector, error) {
	if !tx.Actor.IsAdmin() {
		return nil, errAdminsOnly
	}
	return Find(tx.Scope, name)
}

// NewToken lets an admin make the one-time token that enrols a connector. An earlier token ends
// now, and an earlier key when this token is used.
func NewToken(tx *models.Tx, name string) (string, error) {
	c, err := forAdmin(tx, name)
	if err != nil {
		return "", err
	}
	if tx.Actor.Token != "" {
		return "", tokens.ErrNotByToken
	}
	token := tokenPrefix + passes.NewSecret()
	c.TokenHash, c.TokenUntil = passes.Hash(token), tx.Now.Add(TokenLife)
	return token, cmp.Or(models.Save(tx, c, "token_hash", "token_until"), tx.Audit(event("connector.token_made", c.Name)))
}

// enrol spends a token on a key, and reports whether it was still good.
func enrol(tx *models.Tx, c *models.Connector, key models.ID) (bool, error) {
	token := c.TokenHash
	c.TokenHash, c.TokenUntil, c.KeyHash, c.Revoked = "", 0, key, false
	spent, err := models.Update(tx, c, keyColumns, "token_hash = ? AND token_until > ?", token, tx.Now)
	if !spent {
		return false, err
	}
	return true, disconnect(tx, c, "connector.enrolled")
}

var keyColumns = []string{"token_hash", "token_until", "key_hash", "revoked"}

// disconnect ends a connector's tunnels, which each process notices before its next call.
func disconnect(tx *models.Tx, c *models.Connector, why string) error {
	return cmp.Or(tx.Where("connector = ?", c.Name).Delete(&models.Tunnel{}).Error, tx.Reconfigured(event(why, c.Name)))
}

// Revoke lets an admin end a connector's key, token and connections. Its services wait for a new enrolment.
func Revoke(tx *models.Tx, name string) error {
	c, err := forAdmin(tx, name)
	if err != nil {
		return err
	}
	c.TokenHash, c.TokenUntil, c.KeyHash, c.Revoked = "", 0, "", true
	return cmp.Or(models.Save(tx, c, keyColumns...), disconnect(tx, c, "connector.revoked"))
}

// Remove lets an admin revoke and forget a connector, unless a service has no other.
func Remove(tx *models.Tx, name string) error {
	c, err := forAdmin(tx, name)
	if err != nil {
		return err
	}
	services, err := Services(tx.Scope)
	if err != nil {
		return err
	}
	for _, s := range services {
		others := slices.DeleteFunc(slices.Clone(s.Connectors), func(other string) bool { return other == c.Name })
		if len(others) == 0 {
			return locales.E("connector.in_use", "Name", c.Name, "Service", s.Name)
		}
		if _, _, err := PutService(tx, s.Name, func(s *models.Service) { s.Connectors = others }); err != nil {
			return err
		}
	}
	return cmp.Or(tx.All().Delete(c).Error, disconnect(tx, c, "connector.removed"))
}

// State is how a connector stands.
type State string

// The states.
const (
	Online     State = "online"
	Offline    State = "offline"
	Unenrolled State = "unenrolled"
	Revoked    State = "revoked"
)

// Status is a connector with its state.
type Status struct {
	*models.Connector
	State State
}

// List returns a workspace's connectors.
func List(scope models.Scope) (all []Status, err error) {
	var online []string
	connectors, err1 := models.List[models.Connector](scope.All().Order("name"))
	err2 := scope.Where("until > ?", models.Now()).Model(&models.Tunnel{}).Pluck("connector", &online).Error
	for _, c := range connectors {
		state := Offline
		switch {
		case slices.Contains(online, c.Name):
			state = Online
		case c.Revoked:
			state = Revoked
		case c.KeyHash == "":
			state = Unenrolled
		}
		all = append(all, Status{c, state})
	}
	return all, cmp.Or(err1, err2)
}
