package alert

// This file tells of alerts that were refused for good. Nothing sends those again, so one is enough.

import (
	"context"
	"errors"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/outbound/remote"
)

const refusalShown = 24 * time.Hour

// noteRefusal lets only a test end one early. The next alert may well go through, and the lost one would then go unseen.
func (n *Notifier) noteRefusal(ctx context.Context, d Delivery, sendErr error) {
	rejected, _ := errors.AsType[*remote.RejectedError](sendErr)
	lost, tested := d.Notice.Kind != Test && rejected != nil && rejected.Final, d.Notice.Kind == Test && sendErr == nil
	if !lost && !tested || n.Verdict().CannotRead {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	cure := "the webhook's receiver refused the message; check that it is switched on and takes this format"
	if failed, ok := errors.AsType[*mail.SendError](sendErr); ok {
		cure = failed.Cure
	}
	var err error
	if q, channel := outbounddb.New(n.DB), string(d.To.Channel()); lost {
		err = q.AlertRefusalPut(ctx, outbounddb.AlertRefusalPutParams{Channel: channel, Now: n.Now(), Cure: cure})
	} else {
		err = q.AlertRefusalEnd(ctx, channel)
	}
	if err != nil {
		n.Log.Warn("what became of an alert could not be noted", "error", err)
	}
}

func (n *Notifier) refusalReasons(ctx context.Context, now time.Time) []trust.Reason {
	refusals, _ := outbounddb.New(n.DB).AlertRefusalsSince(ctx, now.Add(-refusalShown)) // A database that cannot be read is a reason of its own.
	if len(refusals) == 0 {
		return nil
	}
	return []trust.Reason{{
		Code: trust.AlertRefused, Since: refusals[0].RefusedAt, Message: "An alert was refused, and will not be sent again.",
		Remedy: "It failed because " + refusals[0].Cure + ". The recent notices in the alert settings, or in a site's, show which it was. " +
			"This ends after a day, or when a test goes through in the same way.",
	}}
}
