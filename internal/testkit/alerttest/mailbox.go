// Package alerttest has a mail server and a webhook receiver on loopback, for tests of alerts.
package alerttest

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	netmail "net/mail"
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

// Letter is one e-mail, decoded.
type Letter struct {
	To, Subject, Body string
	Header            netmail.Header
	Encrypted         bool
	Greeting          string // the name in EHLO
	HTML              string // the alternative to Body, if there is one
}

// Mailbox is an SMTP server that keeps what it is sent.
type Mailbox struct {
	// Settings reach it, and Roots trusts its certificate.
	Settings alert.Mail
	Roots    *x509.CertPool

	mu      sync.Mutex
	letters []Letter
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
	message, err := netmail.ReadMessage(r)
	if err != nil {
		return err
	}
	parts, err := partsOf(message)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	_, encrypted := s.conn.TLSConnectionState()
	s.mailbox.mu.Lock()
	defer s.mailbox.mu.Unlock()
	s.mailbox.letters = append(s.mailbox.letters, Letter{s.to, subject, parts["text/plain"], message.Header, encrypted, s.conn.Hostname(), parts["text/html"]})
	if s.to == Unanswered {
		return s.conn.Conn().Close()
	}
	return err
}

// partsOf decodes a message's bodies, by media type.
func partsOf(message *netmail.Message) (map[string]string, error) {
	kind, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	if kind != "multipart/alternative" {
		body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
		return map[string]string{kind: string(body)}, err
	}
	parts, reader := map[string]string{}, multipart.NewReader(message.Body, params["boundary"])
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		kind, _, _ = strings.Cut(part.Header.Get("Content-Type"), ";")
		parts[kind] = string(body)
	}
}
