package tunnel

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
)

// NewSeed returns a secret for Secure.
func NewSeed() []byte {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return seed
}

// Secure runs TLS inside a socket, between two sides that prove to each other that they know a seed.
// It closes the socket if that fails.
func Secure(ctx context.Context, socket net.Conn, seed []byte, side func(net.Conn, *tls.Config) *tls.Conn) (net.Conn, error) {
	key := ed25519.NewKeyFromSeed(seed)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	conn := side(socket, &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		InsecureSkipVerify: true, // the key is pinned below
		VerifyConnection: func(state tls.ConnectionState) error {
			if !key.Public().(ed25519.PublicKey).Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the other side has another key")
			}
			return nil
		},
	})
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := conn.HandshakeContext(ctx); err != nil {
		socket.Close()
		return nil, err
	}
	return secured{conn, socket}, nil
}

type secured struct {
	net.Conn
	socket net.Conn
}

// Close skips TLS's goodbye, which could wait on a dead peer.
func (s secured) Close() error { return s.socket.Close() }
