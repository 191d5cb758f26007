package alert

import (
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// sendsAtOnce stays within the three connections that Microsoft 365 allows a sender.
const sendsAtOnce = 3

// pause is a webhook's request to be left alone, which holds for every notice and test.
type pause struct {
	address string
	until   time.Time
}

// serve lets decide add to a ledger, and then sends what is due. An attempt is
// written down before it is made, so two instances never both make it.
func (n *Notifier) serve(ctx context.Context, k keeper, s Settings, decide func(*ledger) error) error {
	var due []Delivery
	err := k.update(ctx, n.Now(), func(l *ledger) error {
		l.settle(n.unsettled[k])
		err := decide(l)
		due = l.claim(n.Now(), s.Destinations())
		return err
	})
	if err != nil {
		return err
	}
	delete(n.unsettled, k)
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
		n.unsettled[k] = due
	}
	return err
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
				err = sendMail(ctx, s.Mail, *d, n.MailRoots)
			}
			if err != nil && d.Attempts == 1 {
				n.Log.Warn("an alert was not delivered", "channel", d.To.Channel(), "error", err)
			}
			d.attempted(err, n.Now())
			n.Attempted(d.To.Channel(), err == nil)
			return nil
		})
	}
	_ = sending.Wait() // Each outcome is in its delivery.
}

func (n *Notifier) sendWebhook(ctx context.Context, w Webhook, d Delivery) error {
	n.mu.Lock()
	paused := n.paused
	n.mu.Unlock()
	if wait := paused.until.Sub(n.Now()); paused.address == w.URL && wait > 0 {
		return &refusalError{words: "the receiver has asked for a pause, which is not over", wait: wait}
	}
	err := request(ctx, http.MethodPost, w.URL, payload(w.Format, d), n.Now())
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		n.mu.Lock()
		n.paused = pause{w.URL, n.Now().Add(refusal.wait)}
		n.mu.Unlock()
	}
	return err
}
