package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/refusal"
)

const (
	testEvery = 10 * time.Second
	testBurst = 6
)

// ErrTooManyTests keeps the test button from being a way to flood someone.
var ErrTooManyTests = refusal.TooMany("that is a lot of tests; wait ten seconds and try again")

// SendTest tries a channel once, now, and returns what went wrong there as a refusal, in words for the admin.
func (n *Notifier) SendTest(ctx context.Context, channel Channel) error {
	if !n.tests.AllowN(n.Now(), 1) {
		return ErrTooManyTests
	}
	s, err := n.Settings()
	if err != nil {
		return err
	}
	if channel == ByHeartbeat && s.HeartbeatURL != "" {
		if err := n.beat(ctx, s); err != nil {
			return refusal.From(err)
		}
		return nil
	}
	to := slices.DeleteFunc(s.Destinations(), func(d Destination) bool { return d.Channel() != channel })
	if len(to) == 0 {
		return refusal.Invalid("it is not set up")
	}
	failed, err := n.tryOnce(ctx, n.own, s, n.writer().test(), to)
	if failed != nil {
		return refusal.Invalid("%s", failed.Error) // The recent notices have each recipient's.
	}
	return err
}

// Overview is what the settings page shows.
type Overview struct {
	Settings   Settings
	Locked     bool
	Standby    bool // another instance is the sender
	Beat       Beat
	Deliveries []Delivery // newest first

	mailKeepsFailing bool // which summaries and sites' alerts can show too
}

// Overview reads the settings afresh, and every instance's recent deliveries.
func (n *Notifier) Overview(ctx context.Context) (Overview, error) {
	own := n.own.current()
	bodies, err := outbounddb.New(n.DB).AlertLedgersOfOthers(ctx, own.Instance)
	if err != nil {
		return Overview{}, fmt.Errorf("read recent alerts: %w", err)
	}
	if err := n.refresh(ctx); err != nil {
		n.Log.Warn("the alert settings on show may be old", "error", err)
	}
	s, err := n.Settings()
	o := Overview{Settings: s, Locked: err != nil, Standby: own.Standby, Beat: n.lastBeat(s)}
	o.mailKeepsFailing = slices.ContainsFunc(n.MailReasons(ctx, n.Now()), func(r trust.Reason) bool { return r.Code == trust.Mail })
	for _, body := range append(bodies, own.Ledger) {
		l, err := decodeLedger(body, n.Now())
		if err != nil {
			return o, err
		}
		o.Deliveries = append(o.Deliveries, l.Deliveries...)
	}
	slices.Reverse(o.Deliveries)
	slices.SortStableFunc(o.Deliveries, func(a, b Delivery) int { return b.Notice.At.Compare(a.Notice.At) })
	o.Deliveries = o.Deliveries[:min(len(o.Deliveries), finishedKept)]
	return o, nil
}

// Failing reports whether the last attempt failed for any destination that a channel has now.
func (o Overview) Failing(channel Channel) bool {
	return channel == ByMail && o.mailKeepsFailing || slices.ContainsFunc(o.Settings.Destinations(), func(to Destination) bool {
		last := slices.IndexFunc(o.Deliveries, func(d Delivery) bool { return d.To == to && (d.State == Sent || d.Error != "") })
		return to.Channel() == channel && last >= 0 && o.Deliveries[last].Error != ""
	})
}
