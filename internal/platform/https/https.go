// Package https is how Callvault meets the internet: with a certificate that it
// gets by itself, with the operator's own files, or behind a proxy.
package https

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"
)

// Config chooses where the certificate comes from. The zero value means plain HTTP.
type Config struct {
	CertFile, KeyFile string

	Automatic bool
	Email     string // given to the authority; may be empty
	Authority string // its ACME directory; empty for Let's Encrypt

	// Only tests set these: what vouches for the authority, and how often to see whether renewal is due.
	AuthorityRoots *x509.CertPool
	RenewCheck     time.Duration
}

// On reports whether Callvault itself speaks TLS.
func (c Config) On() bool { return c.Automatic || c.CertFile != "" || c.KeyFile != "" }

// Check refuses settings that could not work for a public URL.
func (c Config) Check(public *url.URL) error {
	switch name := public.Hostname(); {
	case !c.On():
		return nil
	case c.Automatic && (c.CertFile != "" || c.KeyFile != ""):
		return errors.New("set either CALLVAULT_AUTO_HTTPS or CALLVAULT_TLS_CERT and CALLVAULT_TLS_KEY, not both")
	case !c.Automatic && (c.CertFile == "" || c.KeyFile == ""):
		return errors.New("set both CALLVAULT_TLS_CERT and CALLVAULT_TLS_KEY")
	case public.Scheme != "https":
		return errors.New("to serve HTTPS, set CALLVAULT_PUBLIC_URL to an https address, such as https://calls.example.org")
	case c.Automatic && (net.ParseIP(name) != nil || !strings.Contains(name, ".")):
		return fmt.Errorf("CALLVAULT_AUTO_HTTPS needs a public name in CALLVAULT_PUBLIC_URL, and %q is not one", name)
	case c.Automatic && c.Authority != "" && !strings.HasPrefix(c.Authority, "https://"):
		return errors.New("CALLVAULT_ACME_URL must be the https address of an ACME directory; leave it out for Let's Encrypt")
	}
	return nil
}

// Sleep waits for a while, and reports false if ctx ended first.
type Sleep = func(context.Context, time.Duration) bool

// Certificates holds the certificate in use. Handshakes only read it from memory, so
// a webhook never waits for an authority, and visitors cannot cause orders.
type Certificates interface {
	// Listen wraps a listener in TLS.
	Listen(plain net.Listener) net.Listener
	// Run keeps the certificate current until ctx ends. It must follow Listen.
	Run(ctx context.Context, sleep Sleep)
}

// NewCertificates returns the certificates for a checked Config that is On. It fails at once
// on unusable files, whereas an authority can only be asked once we listen.
func NewCertificates(c Config, name, dataDir string, log *slog.Logger) (Certificates, error) {
	if c.Automatic {
		return &automatic{config: c, name: strings.ToLower(name), dataDir: dataDir, log: log}, nil
	}
	return newFiles(c, name, log)
}

// listenTLS does not offer HTTP/2, where the server's limit on slow headers
// does not apply and one connection holds many requests.
func listenTLS(plain net.Listener, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error), otherProtocols ...string) net.Listener {
	return tls.NewListener(plain, &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: append([]string{"http/1.1"}, otherProtocols...), GetCertificate: certificate,
	})
}
