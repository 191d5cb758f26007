package alert

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/textproto"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"
)

// passwordsOff is Microsoft 365's refusal, which may answer any command. No other password or sender cures it.
var passwordsOff = regexp.MustCompile(`\b5\.7\.30\b`)

const passwordsOffAdvice = "Microsoft 365 has turned off sending mail with a password for this organisation, so another password will not help; " +
	"send through an Exchange Online connector (your domain's MX host, port 25, STARTTLS, no user name) or another mail service, " +
	"or have its administrator turn Basic authentication for SMTP back on while Microsoft allows that"

// sendMail trusts the system's authorities if roots is nil.
func sendMail(ctx context.Context, m Mail, d Delivery, roots *x509.CertPool) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if errors.Join(message.FromFormat("Callvault", m.From), message.To(string(d.To))) != nil {
		return errors.New("the sender's or the recipient's address is not valid")
	}
	message.Subject(d.Notice.Title)
	message.SetDateWithValue(d.Notice.At)
	// The same on every attempt, so that a mailbox can drop a repeat.
	message.SetMessageIDWithValue(d.ID + m.From[strings.LastIndex(m.From, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, d.Notice.Text()+"\n")

	// The connection is ours, because the library leaves it open when a greeting or sign-in fails.
	raw, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(m.Host, strconv.Itoa(m.Port)))
	if err != nil {
		return mailFault(ctx, err, m)
	}
	defer func() { _ = raw.Close() }()
	context.AfterFunc(ctx, func() { _ = raw.Close() })

	conn, policy, secure := raw, mail.TLSMandatory, &tls.Config{ServerName: m.Host, RootCAs: roots}
	switch m.Security {
	case ImplicitTLS:
		conn, policy = tls.Client(raw, secure), mail.NoTLS
	case NoTLS:
		policy = mail.NoTLS
	}
	hostname, _ := os.Hostname() // Without one, the greeting falls back on an address.
	options := []mail.Option{
		mail.WithHELO(greetingName(d.Notice.Link, hostname, raw.LocalAddr())),
		mail.WithTLSPolicy(policy), mail.WithTLSConfig(secure), mail.WithTimeout(sendTimeout), mail.WithoutRset(),
		mail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
	}
	if m.User != "" {
		options = append(options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin), mail.WithUsername(m.User), mail.WithPassword(m.Password))
	}
	client, err := mail.NewClient(m.Host, options...)
	if err != nil {
		return errors.New("the mail settings are not valid")
	}
	// Once the server has the message, a rough goodbye is no reason to send it again.
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		return mailFault(ctx, err, m)
	}
	return nil
}

func mailFault(ctx context.Context, err error, m Mail) error {
	advice := networkAdvice(ctx, err, "the mail server hung up, or does not offer the encryption or sign-in that is set")
	said, _, _ := strings.Cut(err.Error(), ", affected ")
	final := false
	if refused, ok := errors.AsType[*mail.SendError](err); ok && refused.ErrorCode() != 0 {
		said = strings.TrimPrefix(strings.TrimPrefix(said, "send failed: "), refused.Reason.String()+": ")
		switch refused.Reason {
		case mail.ErrSMTPMailFrom:
			advice = "the mail server refused the sender; it may want a sign-in, or another From address"
		case mail.ErrSMTPRcptTo:
			advice = "the mail server refused the recipient; check the address, and that the server relays for this machine"
		default:
			advice, final = "the mail server refused the message", !refused.IsTemp()
		}
	} else if reply, ok := errors.AsType[*textproto.Error](err); ok {
		if advice, said = "the mail server refused the connection", reply.Error(); reply.Code/10 == 53 {
			advice = "the mail server refused the user name or password"
		}
	}
	if passwordsOff.MatchString(err.Error()) {
		advice, final = passwordsOffAdvice, false
	}
	return &refusalError{words: quoting(advice, strings.TrimPrefix(said, "dial failed: "), m.Password).Error(), final: final}
}
