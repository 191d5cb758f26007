package alert

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/remote"
)

// sendsAtOnce stays within the three connections that Microsoft 365 allows a sender.
const sendsAtOnce = 3

// decideAndSend lets decide add to a ledger, and then sends what is due. An attempt is
// written down before it is made, so two instances never both make it.
func (n *Notifier) decideAndSend(ctx context.Context, k ledgerStore, s Settings, decide func(*ledger) error) error {
	n.mu.Lock()
	unsettled := n.unsettled[k]
	n.mu.Unlock()
	var due []Delivery
	err := k.update(ctx, n.Now(), func(l *ledger) error {
		l.settle(unsettled)
		err := decide(l)
		due = l.claim(n.Now(), s.Destinations())
		return err
	})
	if err != nil {
		return err
	}
	n.setUnsettled(k, nil)
	if len(due) == 0 {
		return nil
	}
	// A shutdown waits for this: cutting it short would send a notice twice.
	ctx = context.WithoutCancel(ctx)
	n.attempt(ctx, s, due)
	err = k.update(ctx, n.Now(), func(l *ledger) error {
		l.settle(due)
		return nil
	})
	if err != nil {
		n.setUnsettled(k, due)
	}
	return err
}

func (n *Notifier) setUnsettled(k ledgerStore, attempted []Delivery) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.unsettled[k] = attempted
}

// tryOnce sends a notice now, notes that in a ledger, and returns the first delivery that failed, if any.
func (n *Notifier) tryOnce(ctx context.Context, k ledgerStore, s Settings, notice Notice, destinations []Destination) (failed *Delivery, err error) {
	tries := n.attemptOnce(ctx, s, notice, destinations)
	if i := slices.IndexFunc(tries, Delivery.unsent); i >= 0 {
		failed = &tries[i]
	}
	return failed, n.record(ctx, k, tries)
}

func (d Delivery) unsent() bool { return d.State != Sent }

func (n *Notifier) attemptOnce(ctx context.Context, s Settings, notice Notice, destinations []Destination) []Delivery {
	tries := make([]Delivery, len(destinations))
	for i, to := range destinations {
		tries[i] = newDelivery(notice, to)
		tries[i].Attempts = 1
	}
	n.attempt(ctx, s, tries)
	return tries
}

func (n *Notifier) record(ctx context.Context, k ledgerStore, tries []Delivery) error {
	return k.update(context.WithoutCancel(ctx), n.Now(), func(l *ledger) error {
		l.Deliveries = append(l.Deliveries, tries...)
		l.settle(nil)
		return nil
	})
}

// attempt sends each delivery once, and notes in it how that went.
func (n *Notifier) attempt(ctx context.Context, s Settings, due []Delivery) {
	var sending errgroup.Group
	sending.SetLimit(sendsAtOnce)
	for i := range due {
		sending.Go(func() error {
			d := &due[i]
			var err error
			if d.To == ToWebhook {
				err = n.sendWebhook(ctx, s.Webhook, *d)
			} else {
				err = n.sendMail(ctx, s.Mail.Server, mail.Message{ID: d.ID, To: string(d.To), Subject: d.Notice.Title, Text: d.Notice.Text(), Date: d.Notice.At})
			}
			if err != nil && d.Attempts == 1 {
				n.Log.Warn("an alert was not delivered", "channel", d.To.Channel(), "error", err)
			}
			d.attempted(err, n.Now())
			n.noteRefusal(ctx, *d, err)
			n.Attempted(d.To.Channel(), err == nil)
			return nil
		})
	}
	_ = sending.Wait() // Each outcome is in its delivery.
}

func (n *Notifier) sendWebhook(ctx context.Context, w Webhook, d Delivery) error {
	n.mu.Lock()
	until := n.paused[w.URL]
	n.mu.Unlock()
	if wait := until.Sub(n.Now()); wait > 0 {
		return &remote.RejectedError{Message: "the receiver has asked for a pause, which is not over", Wait: wait}
	}
	err := request(ctx, http.MethodPost, w.URL, payload(w.Format, d), n.Now())
	if rejected, ok := errors.AsType[*remote.RejectedError](err); ok {
		n.mu.Lock()
		maps.DeleteFunc(n.paused, func(_ string, until time.Time) bool { return until.Before(n.Now()) })
		n.paused[w.URL] = n.Now().Add(rejected.Wait)
		n.mu.Unlock()
	}
	return err
}
