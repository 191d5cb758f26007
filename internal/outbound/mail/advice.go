package mail

import (
	"context"
	"errors"
	"net/textproto"
	"regexp"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"callvault/internal/outbound/remote"
)

// passwordsOff is Microsoft 365's refusal, which may answer any command. No other password or sender cures it.
var passwordsOff = regexp.MustCompile(`\b5\.7\.30\b`)

const passwordsOffAdvice = "Microsoft 365 has turned off sending mail with a password for this organisation, so another password will not help; " +
	"send through an Exchange Online connector (your domain's MX host, port 25, STARTTLS, no user name) or another mail service, " +
	"or have its administrator turn Basic authentication for SMTP back on while Microsoft allows that"

// withAdvice turns a failure to send into its cure, followed by the mail server's own words.
func (s Server) withAdvice(ctx context.Context, err error) error {
	advice := remote.Advice(ctx, err, "the mail server hung up, or does not offer the encryption or sign-in that is set")
	said, _, _ := strings.Cut(err.Error(), ", affected ")
	refused, ok := errors.AsType[*gomail.SendError](err)
	final, unanswered := false, ok && refused.Reason == gomail.ErrSMTPDataClose && refused.ErrorCode() == 0
	if unanswered {
		advice = "the mail server was given the whole message, but did not answer"
	} else if ok && refused.ErrorCode() != 0 {
		said = strings.TrimPrefix(strings.TrimPrefix(said, "send failed: "), refused.Reason.String()+": ")
		switch refused.Reason {
		case gomail.ErrSMTPMailFrom:
			advice = "the mail server refused the sender; it may want a sign-in, or another From address"
		case gomail.ErrSMTPRcptTo:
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
	return &remote.RejectedError{Message: remote.Explain(advice, strings.TrimPrefix(said, "dial failed: "), s.Password).Error(), Final: final, Unanswered: unanswered}
}
