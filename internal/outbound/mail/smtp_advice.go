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

const useMicrosoft = "choose Set up Microsoft 365 under Settings, Alerts, which needs no password"

// senderCode matches the refusals that are about the sender whichever command they answer, so that no later message would fare better.
var senderCode = regexp.MustCompile(`\b5\.(7\.(3|30|60|139)|1\.8)\b`)

var senderCures = map[string]string{
	"5.7.30":  "Microsoft 365 has turned off sending mail with a password for this organisation, so another password will not help; " + useMicrosoft,
	"5.7.139": "Microsoft 365 did not allow the sign-in, most often because SMTP is turned off for the mailbox; check the password, or " + useMicrosoft,
	"5.7.3":   "the mail server refused the sign-in; check the user name and password, or if it is Microsoft's, " + useMicrosoft,
	"5.7.60":  "this account may not send as the From address; use the account's own address, or give it the Send As permission",
	"5.1.8":   "the From address is blocked or unknown; check it, and at Microsoft 365 unblock it under Restricted entities in the Defender portal",
}

// smtpFailure turns a failure to send into its cure, followed by the mail server's own words.
func (s Server) smtpFailure(ctx context.Context, err error) *SendError {
	cure := remote.Advice(ctx, err, "the mail server hung up, or does not offer the encryption or sign-in that is set")
	said, _, _ := strings.Cut(err.Error(), ", affected ")
	refused, ok := errors.AsType[*gomail.SendError](err)
	final, ofMessage, unanswered := false, false, ok && refused.Reason == gomail.ErrSMTPDataClose && refused.ErrorCode() == 0
	if unanswered {
		cure, ofMessage = "the mail server was given the whole message, but did not answer", true
	} else if ok && refused.ErrorCode() != 0 {
		said = strings.TrimPrefix(strings.TrimPrefix(said, "send failed: "), refused.Reason.String()+": ")
		switch refused.Reason {
		case gomail.ErrSMTPMailFrom:
			cure = "the mail server refused the sender; it may want a sign-in, or another From address"
		case gomail.ErrSMTPRcptTo:
			cure, ofMessage = "the mail server refused the recipient; check the address, and that the server relays for this machine", true
		default:
			cure, ofMessage, final = "the mail server refused the message", true, !refused.IsTemp()
		}
	} else if reply, ok := errors.AsType[*textproto.Error](err); ok {
		if cure, said = "the mail server refused the connection", reply.Error(); reply.Code/10 == 53 {
			cure = "the mail server refused the user name or password"
		}
	}
	if code := senderCode.FindString(said); code != "" {
		cure, ofMessage, final = senderCures[code], false, false
	}
	failed := failure(cure, strings.TrimPrefix(said, "dial failed: "), s.Password)
	failed.Final, failed.OfMessage, failed.Unanswered = final, ofMessage, unanswered
	return failed
}
