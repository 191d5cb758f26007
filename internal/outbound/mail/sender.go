package mail

import (
	"context"
	"crypto/x509"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"callvault/internal/outbound/remote"
)

// SendError is why an e-mail did not go. It never has a password, a secret or a token.
type SendError struct {
	remote.RejectedError
	// Cure is the part of Message that is in our own words.
	Cure string
	// OfMessage means that the fault may be with this message or its recipient, and not with all mail.
	OfMessage bool
}

func (f *SendError) Unwrap() error { return &f.RejectedError }

func failure(cure, said string, secrets ...string) *SendError {
	return &SendError{RejectedError: remote.RejectedError{Message: remote.Explain(cure, said, secrets...).Error()}, Cure: cure}
}

// Sender sends by SMTP or through Microsoft 365.
type Sender struct {
	// PublicURL gives this machine a name with which to greet a mail server.
	PublicURL string
	Roots     *x509.CertPool // for SMTP; nil for the system's authorities
	Microsoft MicrosoftURLs
	Now       func() time.Time

	mu    sync.Mutex
	graph graphSession
}

// graphSession is what Microsoft has given, or asked of, one server's settings.
type graphSession struct {
	server      Server
	token       *oauth2.Token
	pausedUntil time.Time
}

// Send makes one attempt. Any error is a *SendError.
func (s *Sender) Send(ctx context.Context, server Server, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, remote.Timeout)
	defer cancel()
	message, err := m.mime(server.From)
	var failed *SendError
	switch {
	case err != nil:
		failed = failure("the sender's or the recipient's address is not valid", "")
		failed.OfMessage = true
	case server.UsesMicrosoft():
		failed = s.sendByGraph(ctx, server, message)
	default:
		failed = s.sendBySMTP(ctx, server, message)
	}
	if failed != nil {
		return failed
	}
	return nil
}
