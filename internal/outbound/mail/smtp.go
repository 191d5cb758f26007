package mail

import (
	"context"
	"crypto/tls"
	"net"
	"os"
	"strconv"

	gomail "github.com/wneessen/go-mail"

	"callvault/internal/outbound/remote"
)

func (s *Sender) sendBySMTP(ctx context.Context, server Server, message *gomail.Msg) *SendError {
	// The connection is ours, because the library leaves it open when a greeting or sign-in fails.
	raw, err := remote.Dialer.DialContext(ctx, "tcp", net.JoinHostPort(server.Host, strconv.Itoa(server.Port)))
	if err != nil {
		return server.smtpFailure(ctx, err)
	}
	defer func() { _ = raw.Close() }()
	context.AfterFunc(ctx, func() { _ = raw.Close() })

	conn, policy, secure := raw, gomail.TLSMandatory, &tls.Config{ServerName: server.Host, RootCAs: s.Roots}
	switch server.Security {
	case ImplicitTLS:
		conn, policy = tls.Client(raw, secure), gomail.NoTLS
	case NoTLS:
		policy = gomail.NoTLS
	}
	hostname, _ := os.Hostname() // Without one, the greeting falls back on an address.
	options := []gomail.Option{
		gomail.WithHELO(greetingName(s.PublicURL, hostname, raw.LocalAddr())),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(secure), gomail.WithTimeout(remote.Timeout), gomail.WithoutRset(),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
	}
	if server.User != "" {
		options = append(options, gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin), gomail.WithUsername(server.User), gomail.WithPassword(server.Password))
	}
	client, err := gomail.NewClient(server.Host, options...)
	if err != nil {
		return failure("the mail settings are not valid", "")
	}
	// Once the server has the message, a rough goodbye is no reason to send it again.
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		return server.smtpFailure(ctx, err)
	}
	return nil
}
