package alert

import (
	"context"
	"errors"

	"callvault/internal/outbound/mail"
)

// MailServer reads afresh the server that all e-mail goes through. It is zero if there is none, or if this instance's key cannot open it.
func (n *Notifier) MailServer(ctx context.Context) (mail.Server, error) {
	if err := n.refresh(ctx); err != nil {
		return mail.Server{}, err
	}
	s, err := n.Settings()
	if errors.Is(err, ErrLocked) {
		return mail.Server{}, nil
	}
	return s.Mail.Server, err
}
