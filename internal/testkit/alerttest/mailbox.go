// Package alerttest has a mail server, a stand-in for Microsoft 365 and a webhook receiver on loopback, for tests of alerts.
package alerttest

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
)

// Closed is a recipient that every Mailbox refuses.
const Closed = "closed@clinic.example"

// Unanswered is a recipient whose mail every Mailbox keeps, and then hangs up without saying so.
const Unanswered = "unanswered@clinic.example"

// Mailbox is an SMTP server that keeps what it is sent.
type Mailbox struct {
	// Settings reach it, and Roots trusts its certificate.
	Settings alert.Mail
	Roots    *x509.CertPool

	mu      sync.Mutex
	letters []Letter
	refused string
	refusal *smtp.SMTPError
}

// NewMailbox listens until the test ends. It demands a sign-in by the mechanism, unless that is empty.
func NewMailbox(t testing.TB, security mail.Security, mechanism string) *Mailbox {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := &Mailbox{Roots: x509.NewCertPool(), Settings: alert.Mail{
		Server: mail.Server{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Security: security, From: "callvault@clinic.example"},
		To:     []string{"it@clinic.example"},
	}}
	if mechanism != "" {
		m.Settings.User, m.Settings.Password = user, password
	}
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		return &session{mailbox: m, conn: c, mechanism: mechanism}, nil
	}))
	server.ErrorLog = log.New(io.Discard, "", 0)
	if security != mail.NoTLS {
		// Only its certificate for loopback is wanted.
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		m.Roots.AddCert(lender.Certificate())
		server.TLSConfig = &tls.Config{Certificates: lender.TLS.Certificates}
	}
	if security == mail.ImplicitTLS {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return m
}

// Letters returns what has arrived, in order.
func (m *Mailbox) Letters() []Letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.letters)
}

// Refuse answers a command, AUTH or DATA, with a status and words from now on.
func (m *Mailbox) Refuse(command string, status int, words string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refused, m.refusal = command, &smtp.SMTPError{Code: status, EnhancedCode: smtp.NoEnhancedCode, Message: words}
}

func (m *Mailbox) refusalOf(command string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refused != command {
		return nil
	}
	return m.refusal
}

const user, password = "callvault", "the mail password"

type session struct {
	mailbox       *Mailbox
	conn          *smtp.Conn
	mechanism, to string
	signedIn      bool
}

func (s *session) Reset()                   {}
func (s *session) Logout() error            { return nil }
func (s *session) AuthMechanisms() []string { return strings.Fields(s.mechanism) }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	if mechanism == sasl.Login {
		return &loginServer{session: s}, nil
	}
	return sasl.NewPlainServer(func(_, name, secret string) error { return s.signIn(name, secret) }), nil
}

// signIn quotes a wrong password, as a careless server might.
func (s *session) signIn(name, secret string) error {
	if err := s.mailbox.refusalOf("AUTH"); err != nil {
		return err
	}
	if s.signedIn = name == user && secret == password; !s.signedIn {
		return &smtp.SMTPError{Code: 535, Message: "Authentication unsuccessful with " + secret}
	}
	return nil
}

// loginServer is the LOGIN mechanism, which is all that Microsoft 365 offers for a password.
type loginServer struct {
	session *session
	name    []byte
}

func (l *loginServer) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.name == nil:
		l.name = response
		return []byte("Password:"), false, nil
	default:
		return nil, true, l.session.signIn(string(l.name), string(response))
	}
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.mechanism != "" && !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to = to; to == Closed {
		return &smtp.SMTPError{Code: 550, Message: "No such mailbox"}
	}
	return nil
}

func (s *session) Data(r io.Reader) error {
	if err := s.mailbox.refusalOf("DATA"); err != nil {
		return err
	}
	letter, err := readLetter(r)
	if err != nil {
		return err
	}
	_, letter.Encrypted = s.conn.TLSConnectionState()
	letter.To, letter.Greeting = s.to, s.conn.Hostname()
	s.mailbox.mu.Lock()
	defer s.mailbox.mu.Unlock()
	s.mailbox.letters = append(s.mailbox.letters, letter)
	if s.to == Unanswered {
		return s.conn.Conn().Close()
	}
	return nil
}
