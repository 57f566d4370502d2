package database

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"slices"
	"strings"

	"errand/locales"
)

// Trust is what a server's certificate is held against.
type Trust struct {
	// roots is nil for the system's.
	roots *x509.CertPool
	pins  []string
}

// TrustOf reads the setting. Each certificate in it counts as an authority, and as the server's own.
func TrustOf(setting string) (t Trust, err error) {
	const longest = 64 << 10
	if setting == "" {
		return t, nil
	}
	t.roots = x509.NewCertPool()
	if pin, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(setting)); err == nil && len(pin) == sha256.Size {
		t.pins = []string{hex.EncodeToString(pin)}
		return t, nil
	}
	if strings.Contains(setting, "PRIVATE KEY") {
		return t, locales.E("database.private_key")
	}
	for block, rest := pem.Decode([]byte(setting)); block != nil && len(setting) <= longest; block, rest = pem.Decode(rest) {
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return t, locales.E("database.bad_certificate")
		}
		t.roots.AddCert(certificate)
		t.pins = append(t.pins, fingerprint(certificate))
	}
	if t.pins == nil {
		return t, locales.E("database.bad_certificate")
	}
	return t, nil
}

func checkCertificate(setting string) error {
	if _, err := TrustOf(setting); err != nil {
		return Fault{Certificate, err}
	}
	return nil
}

func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

// Verify checks the chain that a host has presented. A pinned certificate may bear any name and date.
func (t Trust) Verify(host string, chain []*x509.Certificate) error {
	if slices.Contains(t.pins, fingerprint(chain[0])) {
		return nil
	}
	between := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		between.AddCert(certificate)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{DNSName: host, Roots: t.roots, Intermediates: between}); err != nil {
		return locales.E("database.untrusted", "Host", host, "Cause", err, "Fingerprint", fingerprint(chain[0]))
	}
	return nil
}
