package alert

import (
	"context"
	"errors"
	"slices"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/outbounddb"
)

const (
	// Mail keeps failing once this many attempts in a row have, over this long.
	failingAttempts = 3
	failingFor      = 2 * time.Minute
)

// noteMailOutcome keeps count, for every instance to see. A fault that may be one recipient's is counted apart,
// and only for those of alerts: mail to others would go on ending it, and the notices of that would never stop.
func (n *Notifier) noteMailOutcome(ctx context.Context, server mail.Server, to string, sendErr error) {
	s, err := n.Settings()
	if err != nil || s.Mail.Server != server || n.Verdict().CannotRead {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	q := outbounddb.New(n.DB)
	switch failed, _ := errors.AsType[*mail.SendError](sendErr); {
	case failed == nil:
		err = q.MailFailureEnd(ctx, to)
	case !failed.OfMessage:
		err = q.MailFailureAdd(ctx, outbounddb.MailFailureAddParams{Now: n.Now(), Cure: failed.Cure})
	case slices.Contains(s.Mail.To, to):
		err = q.MailFailureAdd(ctx, outbounddb.MailFailureAddParams{Recipient: to, Now: n.Now(), Cure: failed.Cure})
	}
	if err != nil {
		n.Log.Warn("what became of an e-mail could not be noted", "error", err)
	}
}

// MailReasons says that an alert was refused, or that e-mail keeps failing or soon will. As reasons, they reach the status page and every channel.
func (n *Notifier) MailReasons(ctx context.Context, now time.Time) (reasons []trust.Reason) {
	s, err := n.Settings()
	if err != nil || !n.configured() {
		return nil
	}
	if reasons = n.refusalReasons(ctx, now); !s.Mail.IsSet() {
		return reasons
	}
	failures, _ := outbounddb.New(n.DB).MailFailureList(ctx) // A database that cannot be read is a reason of its own.
	if i := slices.IndexFunc(failures, func(f outbounddb.MailFailure) bool {
		return f.Attempts >= failingAttempts && f.TriedAt.Sub(f.Since) >= failingFor
	}); i >= 0 {
		message := "E-mail keeps failing, so alerts and summaries are not arriving by e-mail."
		if failures[i].Recipient != "" {
			message = "E-mail to a recipient of alerts keeps failing."
		}
		reasons = append(reasons, trust.Reason{
			Code: trust.Mail, Since: failures[i].Since, Message: message,
			Remedy: "The last attempt failed: " + failures[i].Cure + ". This ends when an e-mail goes through, such as a test from the alert settings.",
		})
	}
	return append(reasons, trust.SecretReasons(trust.MailSecret, s.Mail.Microsoft.Expires, "with which e-mail goes through Microsoft 365", mail.NewSecretCure, now)...)
}
