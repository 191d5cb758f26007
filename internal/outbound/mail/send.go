package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"callvault/internal/outbound/remote"
)

// Message is one e-mail to one recipient.
type Message struct {
	// ID must be the same on every attempt, so that a mailbox can drop a repeat.
	ID            string
	To            string
	Subject, Text string
	// HTML, if there is any, says the same as Text.
	HTML string
	Date time.Time
	// PublicURL gives this machine a name with which to greet the server.
	PublicURL string
}

// Send makes one attempt. Its error is for an admin to read, and never has the password.
// It trusts the system's authorities if roots is nil.
func (s Server) Send(ctx context.Context, m Message, roots *x509.CertPool) error {
	ctx, cancel := context.WithTimeout(ctx, remote.Timeout)
	defer cancel()
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if errors.Join(message.FromFormat("Callvault", s.From), message.To(m.To)) != nil {
		return errors.New("the sender's or the recipient's address is not valid")
	}
	message.Subject(m.Subject)
	message.SetDateWithValue(m.Date)
	message.SetMessageIDWithValue(m.ID + s.From[strings.LastIndex(s.From, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Text+"\n")
	if m.HTML != "" {
		message.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}

	// The connection is ours, because the library leaves it open when a greeting or sign-in fails.
	raw, err := remote.Dialer.DialContext(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
	if err != nil {
		return s.withAdvice(ctx, err)
	}
	defer func() { _ = raw.Close() }()
	context.AfterFunc(ctx, func() { _ = raw.Close() })

	conn, policy, secure := raw, gomail.TLSMandatory, &tls.Config{ServerName: s.Host, RootCAs: roots}
	switch s.Security {
	case ImplicitTLS:
		conn, policy = tls.Client(raw, secure), gomail.NoTLS
	case NoTLS:
		policy = gomail.NoTLS
	}
	hostname, _ := os.Hostname() // Without one, the greeting falls back on an address.
	options := []gomail.Option{
		gomail.WithHELO(greetingName(m.PublicURL, hostname, raw.LocalAddr())),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(secure), gomail.WithTimeout(remote.Timeout), gomail.WithoutRset(),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
	}
	if s.User != "" {
		options = append(options, gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin), gomail.WithUsername(s.User), gomail.WithPassword(s.Password))
	}
	client, err := gomail.NewClient(s.Host, options...)
	if err != nil {
		return errors.New("the mail settings are not valid")
	}
	// Once the server has the message, a rough goodbye is no reason to send it again.
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		return s.withAdvice(ctx, err)
	}
	return nil
}
