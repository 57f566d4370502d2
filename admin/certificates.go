package admin

import (
	"context"
	"crypto/tls"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"errand/locales"
	"errand/models"
	"errand/models/settings"
)

// FromFiles serves a certificate, and reads its files again each minute, so that a renewal needs no restart.
func FromFiles(certFile, keyFile string) (*tls.Config, error) {
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, locales.E("serve.bad_certificate", "Cause", err)
	}
	var mu sync.Mutex
	read := time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(read) > time.Minute {
			read = time.Now()
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = renewed
			} else {
				slog.Warn("read the certificate again", "error", err)
			}
		}
		return new(current), nil
	}}, nil
}

// FromACME gets and renews a certificate for a host. An empty directory means Let's Encrypt.
func FromACME(store *models.Store, host, directory string) *tls.Config {
	manager := &autocert.Manager{Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(host), Cache: certificates{store}, Client: &acme.Client{DirectoryURL: directory}}
	return &tls.Config{NextProtos: []string{"http/1.1", acme.ALPNProto}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		certificate, err := manager.GetCertificate(hello)
		if err != nil && hello.ServerName == host {
			slog.Warn("get a certificate", "error", err)
		}
		return certificate, err
	}}
}

// certificates are kept sealed in the database, where every process finds them.
type certificates struct{ *models.Store }

const certificatePrefix = "acme/"

func (c certificates) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := settings.Value(c.Store, c.Read(ctx, c.Home), certificatePrefix+key)
	if err == nil && value == nil {
		return nil, autocert.ErrCacheMiss
	}
	return value, err
}

func (c certificates) Put(ctx context.Context, key string, value []byte) error {
	return c.Write(ctx, models.Actor{Workspace: c.Home}, func(tx *models.Tx) error { return settings.SetValue(tx, certificatePrefix+key, value) })
}

func (c certificates) Delete(ctx context.Context, key string) error { return c.Put(ctx, key, nil) }
