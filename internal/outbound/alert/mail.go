package alert

import (
	"context"
	"errors"
	"slices"

	"callvault/internal/outbound/mail"
	"callvault/internal/platform/refusal"
)

// HasMail reads afresh whether e-mail is set up. It is not, for an instance whose key cannot open the settings.
func (n *Notifier) HasMail(ctx context.Context) (bool, error) {
	err := n.refresh(ctx)
	s, _ := n.Settings()
	return s.Mail.IsSet(), err
}

// SendMail makes one attempt at an e-mail that is not an alert, by the same way as those.
func (n *Notifier) SendMail(ctx context.Context, m mail.Message) error {
	s, err := n.Settings()
	if err != nil || !s.Mail.IsSet() {
		return errors.New("e-mail is not set up")
	}
	return n.sendMail(ctx, s.Mail.Server, m)
}

func (n *Notifier) sendMail(ctx context.Context, server mail.Server, m mail.Message) error {
	err := n.Mail.Send(ctx, server, m)
	n.noteMailOutcome(ctx, server, m.To, err)
	return err
}

// SwitchMail saves new settings only once a test has gone by them, so that a way that works is never given up for one that does not.
func (n *Notifier) SwitchMail(ctx context.Context, m Mail) error {
	s, err := n.Settings()
	if err != nil {
		return err
	}
	s.Webhook = Webhook{}
	if err := s.SetMail(m); err != nil {
		return err
	}
	if !n.tests.AllowN(n.Now(), 1) {
		return ErrTooManyTests
	}
	tries := n.attemptOnce(ctx, s, n.writer().test(), s.Destinations())
	if i := slices.IndexFunc(tries, Delivery.unsent); i >= 0 {
		return refusal.Invalid("%s", tries[i].Error)
	}
	if err := n.Change(ctx, func(saved *Settings) error { return saved.SetMail(s.Mail) }); err != nil {
		return err
	}
	return n.record(ctx, n.own, tries)
}
