package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

const (
	day = 24 * time.Hour
	// Rows that only the oldest audit events name.
	rarePerson, rareTool = "gone@example.com", "retired_export"
)

// company is a made-up workspace. All that it holds grows with its headcount.
type company struct {
	headcount, events int
	dice              *rand.Rand

	people       []*models.Person
	groups       []*models.Group
	integrations []*models.Integration

	admin, member *models.Person
	// rollout is assigned to everyone, singly is shared with people by name, and huge has the most tools.
	rollout, singly, huge, draft *models.Integration
	// own is the member's account, and lent one of the company's that many people use.
	own, lent *models.Account
	// call is one of the member's audit events, and midway one from the middle of the audit.
	call, midway models.ID
}

func (c *company) seed(tx *models.Tx) error {
	c.dice = rand.New(rand.NewPCG(1, 2))
	for _, step := range []func(*models.Tx) error{c.seedPeople, c.seedIntegrations, c.seedTools, c.seedShares, c.seedAccounts, c.seedAudit, c.seedTurns} {
		if err := step(tx); err != nil {
			return err
		}
	}
	return tx.InvalidateCaches()
}

// skewed picks the first of a list far more often than the last.
func skewed[T any](c *company, from []T) T {
	x := c.dice.Float64()
	return from[int(x*x*x*float64(len(from)))]
}

func (c *company) seedPeople(tx *models.Tx) error {
	first := strings.Fields("Ada Ben Chloe Dev Elif Finn Grace Hugo Ines Jonas Kira Luis Mei Noor Omar Priya Rosa")
	last := strings.Fields("Abbott Becker Costa Dubois Eriksen Fischer Garcia Haddad Ito Jensen Kowalski Lindqvist Moreau")
	for n := range c.headcount {
		name := first[n%len(first)] + " " + last[n%len(last)]
		email := fmt.Sprintf("%s%d@example.com", strings.ToLower(strings.ReplaceAll(name, " ", ".")), n)
		c.people = append(c.people, &models.Person{Name: name, Email: email, Role: models.Member, Guest: n%50 == 48, Active: n%50 != 49})
	}
	c.admin, c.member = c.people[0], c.people[1]
	c.admin.Role = models.Admin
	for n := range c.headcount / 50 {
		c.groups = append(c.groups, &models.Group{Name: fmt.Sprintf("team-%03d", n)})
	}
	if err := errors.Join(models.Insert(tx, c.people...), models.Insert(tx, c.groups...)); err != nil {
		return err
	}
	var memberships []*models.Membership
	var identities []*models.Identity
	for n, person := range c.people {
		groups := []*models.Group{c.groups[1+n%(len(c.groups)-1)], skewed(c, c.groups)}
		if n%2 == 1 {
			groups = append(groups, c.groups[0])
		}
		for _, group := range groups {
			memberships = append(memberships, &models.Membership{PersonID: person.ID, GroupID: group.ID, Claimed: n%3 > 0})
		}
		identities = append(identities, &models.Identity{PersonID: person.ID, Provider: "slack", ExternalID: fmt.Sprint("U", n)})
	}
	_, err := models.InsertNew(tx, memberships...)
	return errors.Join(err, models.Insert(tx, identities...))
}

func (c *company) seedIntegrations(tx *models.Tx) error {
	for n := range c.headcount/20 + 1 {
		name := fmt.Sprintf("service%03d", n)
		of := &models.Integration{
			Name: name, Title: fmt.Sprint("Service ", n), Description: "Look up and change the records of one department.",
			Kind: "mcp", OwnerID: c.admin.ID, Enabled: true, ToolsRevision: 1,
			Connection:  models.Connection{URL: "https://" + name + ".invalid/mcp", Auth: models.NewAuth(models.TokenAuth, "", nil)},
			Permissions: models.Permissions{Tools: map[string]models.Permission{toolName(1): models.AlwaysConfirm}},
			LastCheck:   models.Check{State: models.Healthy, At: tx.Now, Millis: 120},
		}
		if n%25 == 4 {
			of.LastCheck.State, of.LastCheck.Problem = models.Failing, locales.Text{Literal: "The server does not answer."}
		}
		c.integrations = append(c.integrations, of)
	}
	c.rollout, c.singly, c.huge, c.draft = c.integrations[0], c.integrations[1], c.integrations[2], c.integrations[len(c.integrations)-1]
	c.rollout.Template, c.draft.Enabled, c.draft.DraftUntil = "github", false, tx.Now.Add(day)
	err := models.Insert(tx, c.integrations...)
	c.integrations = c.integrations[:len(c.integrations)-1]
	return err
}

func toolName(n int) string {
	return fmt.Sprintf("%s_record_%d", []string{"list", "update", "get", "create"}[n%4], n)
}

func (c *company) seedTools(tx *models.Tx) error {
	const schema = `{"type":"object","properties":{"id":{"type":"string","description":"The record's id."},` +
		`"query":{"type":"string","description":"Words to look for."},"limit":{"type":"integer","minimum":1,"maximum":100}},"required":["id"]}`
	var tools []*models.Tool
	for _, of := range c.integrations {
		count := 20
		if of == c.huge {
			count = c.headcount / 5
		}
		for n := range count {
			definition, err := json.Marshal(kind.Tool{
				Name: toolName(n), ReadOnly: n%2 == 0, Schema: json.RawMessage(schema),
				Description: "Works on one record of the service, and returns its fields. Use it when the person names a record or describes one.",
			})
			if err != nil {
				return err
			}
			tool := &models.Tool{IntegrationID: of.ID, Name: toolName(n), Accepted: string(definition), Offered: string(definition)}
			if len(tools)%100 == 45 {
				tool.Offered = strings.Replace(tool.Offered, "one record", "any record", 1)
			}
			tools = append(tools, tool)
		}
	}
	return models.Insert(tx, tools...)
}

func (c *company) seedShares(tx *models.Tx) error {
	shares := []*models.Share{
		{IntegrationID: c.rollout.ID, Audience: models.Everyone, Assigned: true},
		{IntegrationID: c.rollout.ID, Audience: c.groups[0].ID},
	}
	for _, person := range c.people[:c.headcount*3/10] {
		shares = append(shares, &models.Share{IntegrationID: c.singly.ID, Audience: person.ID})
	}
	for n, of := range c.integrations[2:] {
		if n%5 == 0 {
			shares = append(shares, &models.Share{IntegrationID: of.ID, Audience: models.Everyone})
		}
		for range 3 {
			shares = append(shares, &models.Share{IntegrationID: of.ID, Audience: skewed(c, c.groups).ID, Assigned: n%50 == 1})
		}
	}
	_, err := models.InsertNew(tx, shares...)
	return err
}

func (c *company) seedAccounts(tx *models.Tx) error {
	var accounts []*models.Account
	var loans []*models.Share
	var reminded []*models.Assignee
	connect := func(of *models.Integration, owner models.ID) *models.Account {
		account := &models.Account{Row: models.Row{ID: models.NewID()}, IntegrationID: of.ID, OwnerID: owner, OwnedSince: tx.Now, Name: "default", Address: of.Connection.URL}
		if account.Sealed = tx.Seal(account.ID, make([]byte, 200)); len(accounts)%40 == 39 {
			account.Health = models.Health{Fault: models.KeyRefused, Cause: locales.Text{Literal: "The key was refused."}, Since: tx.Now}
		}
		accounts = append(accounts, account)
		return account
	}
	lend := func(account *models.Account, to models.ID) {
		loans = append(loans, &models.Share{IntegrationID: account.IntegrationID, AccountID: account.ID, Audience: to, GrantorID: account.OwnerID})
	}
	for n, person := range c.people {
		reminded = append(reminded, &models.Assignee{PersonID: person.ID, IntegrationID: c.rollout.ID, FirstAt: tx.Now.Add(-10 * day), LastAt: tx.Now.Add(-3 * day), Unreachable: n%30 == 29})
		if n%5 < 3 {
			account := connect(c.rollout, person.ID)
			if person == c.member {
				c.own = account
			}
			if n%20 == 1 {
				lend(account, c.people[n+2].ID)
			}
		}
		if n%2 == 0 && n < c.headcount*3/10 {
			connect(c.singly, person.ID)
		}
		connect(skewed(c, c.integrations[2:]), person.ID)
	}
	c.lent = connect(c.singly, "")
	for _, person := range c.people[:c.headcount/50] {
		lend(c.lent, person.ID)
	}
	for n, of := range c.integrations[3 : len(c.integrations)-1] { // a loan takes a query, so the visited ones have none at any size
		if n%3 == 0 {
			lend(connect(of, ""), c.groups[n%2].ID)
		}
	}
	return errors.Join(models.Insert(tx, accounts...), models.Insert(tx, loans...), models.Insert(tx, reminded...))
}

// seedAudit makes up three days and has the database copy them forward, which is many times quicker than inserting each row.
func (c *company) seedAudit(tx *models.Tx) error {
	const prefix, block = 4, 1 << 28 * time.Millisecond // the ids of one block start with the same four characters
	start := time.UnixMilli(time.Now().Add(-60*day).UnixMilli() / block.Milliseconds() * block.Milliseconds())
	step := time.Since(start) / time.Duration(c.events)
	var events []*models.AuditEvent
	for at := start; at.Before(start.Add(block)); at = at.Add(step) {
		events = append(events, c.event(at))
	}
	c.call = events[0].ID
	events[0].Event, events[0].CallID, events[0].Tool, events[0].Person = "call.finished", models.NewID(), c.rollout.Name+"_"+toolName(0), c.member.Email
	c.midway = models.IDAt(start.Add(30 * day))
	err := models.Insert(tx, events...)
	const copied = "workspace_id, integration_id, event, person_id, person, operator, via, subject, tool, account, account_id, arguments, outcome, detail, rule, sources, duration, position, link, erased"
	for shift := block; err == nil && shift < time.Since(start); shift += block {
		lead := models.IDAt(start.Add(shift))[:prefix]
		err = tx.All().Exec("INSERT INTO audit_events (id, created_at, call_id, "+copied+") SELECT ? || SUBSTR(id, ?), created_at + ?, "+
			"CASE call_id WHEN '' THEN '' ELSE ? || call_id END, "+copied+" FROM audit_events WHERE id < ? AND created_at < ? ORDER BY id",
			lead, prefix+1, shift.Microseconds(), lead, models.IDAt(start.Add(block)), tx.Now.Add(-shift)).Error
	}
	rare := c.event(start.Add(time.Millisecond))
	rare.Person, rare.Tool = rarePerson, rareTool
	return errors.Join(err, models.Insert(tx, rare))
}

func (c *company) event(at time.Time) *models.AuditEvent {
	person, of := skewed(c, c.people), skewed(c, c.integrations)
	event := &models.AuditEvent{
		Row:      models.Row{ID: models.IDAt(at), CreatedAt: models.Time(at.UnixMicro())},
		PersonID: person.ID, Person: person.Email, Via: "slack", Subject: of.Name, IntegrationID: of.ID, Account: person.Email, Outcome: string(models.Done),
	}
	roll := c.dice.IntN(1000)
	switch {
	case roll < 5:
		event.Event, event.AccountID = "account.tested", c.own.ID
		return event
	case roll < 50:
		event.Outcome = string(models.Failed)
	case roll < 60:
		event.Outcome = string(models.Refused)
	case roll < 61:
		event.Outcome = string(models.Unknown)
	}
	event.Event, event.CallID, event.Tool = "call.finished", models.NewID(), of.Name+"_"+toolName(skewed(c, []int{0, 1, 2, 3, 4, 5, 6, 7}))
	event.Arguments = fmt.Sprintf(`{"id":"REC-%d","query":"open orders of the northern region, newest first","limit":25}`, c.dice.IntN(1e6))
	return event
}

func (c *company) seedTurns(tx *models.Tx) error {
	turns := make([]*models.Turn, c.events/50)
	for n := range turns {
		turns[n] = &models.Turn{
			ThreadID: c.member.ID, EndedAt: tx.Now.Add(-60 * day / time.Duration(len(turns)) * time.Duration(n)),
			Tokens: models.Tokens{InputTokens: 9000, CachedTokens: 7000, OutputTokens: 300},
		}
	}
	return models.Insert(tx, turns...)
}
