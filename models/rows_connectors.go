package models

import (
	"net"
	"regexp"
	"strconv"
)

// Connector is a program in a company's network, through which Errand reaches services there.
type Connector struct {
	Row
	Name string
	// TokenHash is that of the one-time token, until it is used or TokenUntil has passed.
	TokenHash  ID
	TokenUntil Time
	// KeyHash is that of the connector's key. It is empty before enrolment and after revocation.
	KeyHash ID
	Revoked bool
	Version string
	SeenAt  Time
}

// Tunnel is a connector's open connection to one process.
type Tunnel struct {
	Row
	// Connector is its name, which never changes.
	Connector string
	// Holder is the address of the process, and Sealed the secret with which other processes prove themselves to it.
	Holder, Sealed string
	Until          Time
}

// Service is a host and port behind connectors.
type Service struct {
	Row
	Name     string
	Protocol Protocol
	Host     string
	Port     int
	// Connectors are names, in the order in which they are tried.
	Connectors []string `gorm:"serializer:json"`
	// Pickers are the people, groups or Everyone who may choose it, besides admins.
	Pickers []ID `gorm:"serializer:json"`
}

// Protocol is what a service speaks.
type Protocol string

// WebProtocol is that of MCP servers and REST APIs.
const WebProtocol Protocol = "http"

// Protocols are all that a service can have.
var Protocols = []Protocol{WebProtocol, "postgresql", "mysql", "sqlserver", "oracle"}

// Public stands for no service, where people name one.
const Public = "public"

// Via is a service as an integration holds it. Each change of the service renews this copy,
// so that calls need not look it up, and accounts notice a move.
type Via struct {
	Service    string   `json:"service"`
	Target     string   `json:"target,omitempty"`
	Connectors []string `json:"connectors,omitempty"`
}

// Via returns the copy for an integration.
func (s *Service) Via() Via {
	return Via{s.Name, net.JoinHostPort(s.Host, strconv.Itoa(s.Port)), s.Connectors}
}

// prefix starts an address. It stands first, as a URL could imitate whatever followed it.
func (v Via) prefix() string {
	if v.Service == "" {
		return ""
	}
	return v.Service + " (" + v.Target + ") → "
}

var viaPrefix = regexp.MustCompile(`^[a-z0-9-]+ \(\S*\) → `)

// CutVia splits an address into the service that it lies behind, if any, and the rest.
func CutVia(address string) (via, rest string) {
	via = viaPrefix.FindString(address)
	return via, address[len(via):]
}
