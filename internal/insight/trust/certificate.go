package trust

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"time"
)

const dialTimeout = 5 * time.Second

// CertificateState is what the public URL presents to a provider.
type CertificateState struct {
	Host      string
	ExpiresAt time.Time // the earliest in its chain
	Fault     string    // why a provider would refuse it, its dates aside; empty if none would
}

// readCertificate connects to an https address and reads its certificate. Nil roots are the system's.
func readCertificate(ctx context.Context, public *url.URL, roots *x509.CertPool) (CertificateState, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	state := CertificateState{Host: public.Hostname()}
	// A bad certificate is the one to read, so it is judged here and not refused. Nothing is sent.
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(c tls.ConnectionState) error {
		state.examine(c.PeerCertificates, roots)
		return nil
	}}}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(state.Host, cmp.Or(public.Port(), "443")))
	if err != nil {
		return CertificateState{}, err
	}
	_ = conn.Close() // The handshake was all that was wanted.
	return state, nil
}

func (s *CertificateState) examine(sent []*x509.Certificate, roots *x509.CertPool) {
	leaf := sent[0]
	s.ExpiresAt = leaf.NotAfter
	options := x509.VerifyOptions{DNSName: s.Host, Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if time.Now().After(leaf.NotAfter) {
		options.CurrentTime = leaf.NotAfter
	}
	chains, err := leaf.Verify(options)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, unknown := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case wrongName:
		s.Fault = "is for another name"
	case unknown:
		s.Fault = "is not signed by an authority that this machine trusts, or lacks its intermediate certificates"
	case err != nil:
		s.Fault = "is not valid"
	default:
		for _, certificate := range chains[0] {
			if certificate.NotAfter.Before(s.ExpiresAt) {
				s.ExpiresAt = certificate.NotAfter
			}
		}
	}
}

// LookAtCertificate reads the public URL's certificate for the checks that follow. After a
// failure the last reading stands: many networks cannot reach their own public name.
func (m *Monitor) LookAtCertificate(ctx context.Context, public *url.URL, roots *x509.CertPool) error {
	defer m.certificateDue.Store(false)
	state, err := readCertificate(ctx, public, roots)
	if err == nil {
		m.certificate.Store(&state)
	}
	return err
}

// ExpectCertificate says that a first look is coming. Until then an open
// certificate incident lasts, so that a restart does not end it and open another.
func (m *Monitor) ExpectCertificate() { m.certificateDue.Store(true) }
