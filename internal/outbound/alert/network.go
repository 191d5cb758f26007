package alert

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
)

const sendTimeout = 10 * time.Second

// refusalError is a receiver's no.
type refusalError struct {
	words string
	wait  time.Duration // that it asked for
	final bool          // it objects to this message, so sending it again would only hold up the next
}

func (e *refusalError) Error() string { return e.words }

var errLinkLocal = errors.New("it is link-local, where a cloud keeps its credentials")

// dialer reaches private addresses, since a practice's mail relay and monitor are often on its own network.
var dialer = &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return checkAddress(address) }}

func checkAddress(address string) error {
	if to, err := netip.ParseAddrPort(address); err == nil && to.Addr().Unmap().IsLinkLocalUnicast() {
		return errLinkLocal
	}
	return nil
}

// networkAdvice names a fault's usual cure, or else returns otherwise.
func networkAdvice(ctx context.Context, err error, otherwise string) string {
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

// quoting follows our advice with what was really said. That is stored and logged, so secrets are taken out.
func quoting(advice, said string, secrets ...string) error {
	for _, secret := range secrets {
		if secret != "" {
			said = strings.ReplaceAll(said, secret, "[secret]")
		}
	}
	if said = oneLine(said, 300); said == "" {
		return errors.New(advice)
	}
	return fmt.Errorf("%s (%s)", advice, said)
}
