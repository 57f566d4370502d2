package database

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAuthorityVouchesForANameAndAPinForACertificate(t *testing.T) {
	type holder struct {
		*x509.Certificate
		key ed25519.PrivateKey
	}
	issue := func(name string, isCA bool, by *holder) *holder {
		public, key, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		made := &holder{&x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IsCA: isCA, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}, key}
		if by == nil {
			by = made
		}
		raw, err := x509.CreateCertificate(rand.Reader, made.Certificate, by.Certificate, public, by.key)
		require.NoError(t, err)
		made.Certificate, err = x509.ParseCertificate(raw)
		require.NoError(t, err)
		return made
	}
	trusting := func(h *holder) Trust {
		trust, err := TrustOf(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Raw})))
		require.NoError(t, err)
		return trust
	}
	root := issue("root", true, nil)
	between := issue("between", true, root)
	server, impostor := issue("db.test", false, between), issue("db.test", false, nil)
	chain := []*x509.Certificate{server.Certificate, between.Certificate}

	assert.NoError(t, trusting(root).Verify("db.test", chain))
	assert.ErrorContains(t, trusting(root).Verify("other.test", chain), "not other.test")
	assert.NoError(t, trusting(server).Verify("other.test", chain))
	assert.Error(t, trusting(server).Verify("db.test", []*x509.Certificate{impostor.Certificate, server.Certificate}), "a pin counts only for the first")
}
