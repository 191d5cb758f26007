// Package remote is what mail and webhooks share: the way to another
// system, and the words in which an admin reads why that failed.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"time"
	"unicode"
)

// Timeout bounds one attempt to send.
const Timeout = 10 * time.Second

// RejectedError is a receiver's no.
type RejectedError struct {
	Message string
	Wait    time.Duration // that it asked for
	Final   bool          // it objects to this message, so sending it again would only hold up the next
	// Unanswered means that it was given the whole message and said nothing, so it may well have taken it.
	Unanswered bool
}

func (e *RejectedError) Error() string { return e.Message }

var errLinkLocal = errors.New("it is link-local, where a cloud keeps its credentials")

// Dialer reaches private addresses, since a practice's mail relay and monitor are often on its own network.
var Dialer = &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return checkAddress(address) }}

func checkAddress(address string) error {
	if to, err := netip.ParseAddrPort(address); err == nil && to.Addr().Unmap().IsLinkLocalUnicast() {
		return errLinkLocal
	}
	return nil
}

// Advice names a fault's usual cure, or else returns otherwise.
func Advice(ctx context.Context, err error, otherwise string) string {
	_, noName := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	netErr, network := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errLinkLocal):
		return "alerts are not sent to that address"
	case noName:
		return "the server's name could not be looked up; check its spelling, and this machine's DNS"
	case untrusted:
		return "the server's certificate has expired, is for another name, or is not trusted by this machine"
	case notTLS:
		return "the server does not speak TLS on that port; check the port and the kind of encryption"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused; check the server's name and port"
	case ctx.Err() != nil, network && netErr.Timeout():
		return "there was no answer within 10 seconds; check the port, the kind of encryption, and any firewall on the way"
	default:
		return otherwise
	}
}

// Explain follows our advice with what was really said. That is stored and logged, so secrets are taken out.
func Explain(advice, said string, secrets ...string) error {
	for _, secret := range secrets {
		if secret != "" {
			said = strings.ReplaceAll(said, secret, "[secret]")
		}
	}
	if said = OneLine(said, 300); said == "" {
		return errors.New(advice)
	}
	return fmt.Errorf("%s (%s)", advice, said)
}

// OneLine makes one short line of any text, so that none can add a header or pose as a line of ours.
func OneLine(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
