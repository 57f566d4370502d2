package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// The helpdesk plays somebody else's system, so its words are not Errand's.
type ticket struct {
	ID       string    `json:"id"`
	Subject  string    `json:"subject"`
	Customer string    `json:"customer,omitempty"`
	Status   string    `json:"status"`
	Priority string    `json:"priority"`
	Assignee string    `json:"assignee"`
	Comments []comment `json:"comments,omitempty"`
}

type comment struct {
	By   string `json:"by"`
	Text string `json:"text"`
}

func sampleTickets() []ticket {
	return []ticket{
		{"T-101", "Cannot sign in after password reset", "Northwind", "open", "high", "ana", []comment{{"customer", "The reset link says it has expired."}}},
		{"T-102", "Invoice 2291 was charged twice", "Contoso", "open", "normal", "ana", []comment{{"customer", "Please refund the second charge."}}},
		{"T-103", "Export to CSV drops umlauts", "Fabrikam", "open", "low", "ben", nil},
		{"T-104", "Add a second delivery address", "Northwind", "closed", "normal", "ben", []comment{{"ben", "Added and confirmed by phone."}}},
	}
}

// ledger keeps the tickets in a file.
type ledger struct {
	path string
	mu   sync.Mutex
}

// use hands the tickets to do, and stores them as it leaves them.
func (l *ledger) use(do func(*[]ticket) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var tickets []ticket
	before, err := os.ReadFile(l.path)
	if errors.Is(err, os.ErrNotExist) {
		tickets = sampleTickets()
	} else if err := errors.Join(err, json.Unmarshal(before, &tickets)); err != nil {
		return err
	}
	if err := do(&tickets); err != nil {
		return err
	}
	after, err := json.Marshal(tickets)
	if err != nil || slices.Equal(before, after) {
		return err
	}
	return os.WriteFile(l.path, after, 0o600)
}

func find(tickets []ticket, id string) (int, error) {
	at := slices.IndexFunc(tickets, func(t ticket) bool { return strings.EqualFold(t.ID, id) })
	if at < 0 {
		return at, fmt.Errorf("there is no ticket %s", id)
	}
	return at, nil
}
