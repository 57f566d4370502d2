package mcp

import (
	"context"
	"errors"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"errand/integrations/kind"
	"errand/locales"
)

type capabilities struct {
	Tools     *struct{ ListChanged bool }
	Resources *struct{}
	Prompts   *struct{}
}

// greeting is the answer to initialize or to server/discover.
type greeting struct {
	ProtocolVersion   string
	SupportedVersions []string
	Capabilities      capabilities
}

// handshake tries initialize first and the stateless protocol second. In the
// other order, every session with an older server would cost another round
// trip, or a time-out if the server ignores what it does not know.
func (s *session) handshake(ctx context.Context) error {
	err := s.initialize(ctx, protocol.LATEST_LEGACY_PROTOCOL_VERSION)
	failure, answered := errors.AsType[*rpcError](err)
	if answered {
		if older := failure.commonVersion(); older != "" && !protocol.IsModernProtocol(older) {
			return s.initialize(ctx, older)
		}
	}
	if spokeRPC := answered && statusOf(err) == 0; !spokeRPC && !wrongDoor(err) {
		return err
	}
	second := s.greetStateless(ctx)
	if second == nil || aboutCredentials(second) || answered && failure.Code == protocol.UNSUPPORTED_PROTOCOL_VERSION {
		return second
	}
	return err
}

func (s *session) initialize(ctx context.Context, version string) error {
	hello := struct {
		ProtocolVersion string     `json:"protocolVersion"`
		Capabilities    abilities  `json:"capabilities"`
		ClientInfo      clientInfo `json:"clientInfo"`
	}{ProtocolVersion: version, Capabilities: s.abilities(), ClientInfo: s.client}
	answer, err := decode[greeting](s.exchange(ctx, protocol.MethodInitialize, hello, nil))
	if err != nil {
		return err
	}
	if !protocol.IsValidProtocolVersion(answer.ProtocolVersion) {
		return locales.E("mcp.version", "Version", kind.Excerpt(answer.ProtocolVersion))
	}
	s.agree(answer.ProtocolVersion)
	s.offers = answer.Capabilities
	tracked, d := track(ctx) // some servers first ask for credentials here
	if err := s.link.SendNotification(tracked, notification(protocol.MethodNotificationInitialized)); err != nil {
		return d.explain(ctx, err)
	}
	return nil
}

func (s *session) greetStateless(ctx context.Context) error {
	s.agree(protocol.LATEST_PROTOCOL_VERSION)
	answer, err := decode[greeting](s.request(ctx, protocol.MethodServerDiscover, params{}, nil))
	if err != nil {
		return err
	}
	if s.agree(protocol.NegotiateMutuallySupportedVersion(answer.SupportedVersions)); !s.stateless() {
		return locales.E("mcp.version", "Version", kind.Excerpt(strings.Join(answer.SupportedVersions, ", ")))
	}
	s.offers = answer.Capabilities
	return nil
}

func (s *session) agree(version string) {
	s.version = version
	s.link.setVersion(version)
}
