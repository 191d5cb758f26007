package digest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"callvault/internal/insight/report"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// State is what became of an e-mail. The values are stored.
type State string

// The states.
const (
	Sending  State = "sending"
	Sent     State = "sent"
	Retrying State = "retrying"
	Failed   State = "failed"
	// Unconfirmed means that the mail server's answer was lost. It most likely has the e-mail, so that is not sent again.
	Unconfirmed State = "unconfirmed"
)

const (
	// Kept is how long the ledger remembers. It must outlast the time for which a period is the latest.
	Kept = 100 * 24 * time.Hour
	// attemptsMost spans about a day.
	attemptsMost = 30
	// sendingMost is far more than an attempt can take, so its sender has died.
	sendingMost = 2 * time.Minute
)

// Delivery is one e-mail's line in the ledger.
type Delivery struct {
	Period  Period
	Dates   report.Dates
	State   State
	TriedAt time.Time
	// Error is in words for an admin, and may quote the mail server.
	Error string

	userID      int32
	askedMinute int64
	attempts    int32
}

// Asked reports whether the person asked for it by hand.
func (d Delivery) Asked() bool { return d.askedMinute != 0 }

// Troubled reports whether it is not known to have gone.
func (d Delivery) Troubled() bool { return d.State != Sent && d.State != Sending }

// retryAt waits a minute at first, and twice as long each time, up to an hour.
func (d Delivery) retryAt() time.Time {
	return d.TriedAt.Add(min(time.Minute<<min(max(d.attempts-1, 0), 6), time.Hour))
}

func (d Delivery) firstDay() pgtype.Date {
	return pgtype.Date{Time: d.Dates.From.Start(time.UTC), Valid: true}
}

// ledger is one person's deliveries, newest first.
type ledger []Delivery

// scheduled finds the delivery that a schedule made for some days.
func (l ledger) scheduled(p Period, dates report.Dates) (Delivery, bool) {
	i := slices.IndexFunc(l, func(d Delivery) bool { return !d.Asked() && d.Period == p && d.Dates == dates })
	if i < 0 {
		return Delivery{}, false
	}
	return l[i], true
}

func (l ledger) triedSince(t time.Time) (n int) {
	for _, d := range l {
		if d.TriedAt.After(t) {
			n++
		}
	}
	return n
}

// ledgers has everyone's, by user id.
func (m *Mailer) ledgers(ctx context.Context) (map[int32]ledger, error) {
	now := m.Now()
	rows, err := outbounddb.New(m.DB).DigestSendList(ctx, now.Add(-Kept))
	if err != nil {
		return nil, fmt.Errorf("read which summaries were sent: %w", err)
	}
	all := map[int32]ledger{}
	for _, row := range rows {
		p := Period(row.Period)
		d := Delivery{
			Period: p, Dates: p.around(practice.DateOf(row.FirstDay.Time)), State: State(row.State), TriedAt: row.TriedAt, Error: row.Error,
			userID: row.UserID, askedMinute: row.AskedMinute, attempts: row.Attempts,
		}
		if d.State == Sending && now.Sub(d.TriedAt) > sendingMost {
			d.State, d.Error = Unconfirmed, "Callvault stopped, or lost its database, while it was sending"
		}
		all[row.UserID] = append(all[row.UserID], d)
	}
	return all, nil
}

// claim takes the delivery's next attempt. Of all who try, on any instance, one gets it.
func (m *Mailer) claim(ctx context.Context, d *Delivery) (bool, error) {
	d.attempts++
	n, err := outbounddb.New(m.DB).DigestSendClaim(ctx, outbounddb.DigestSendClaimParams{
		UserID: d.userID, Period: string(d.Period), FirstDay: d.firstDay(), AskedMinute: d.askedMinute, Attempts: d.attempts, TriedAt: m.Now(),
	})
	if err != nil {
		return false, fmt.Errorf("note that a summary is being sent: %w", err)
	}
	return n == 1, nil
}

func (m *Mailer) finish(ctx context.Context, d Delivery) error {
	err := outbounddb.New(m.DB).DigestSendFinish(ctx, outbounddb.DigestSendFinishParams{
		UserID: d.userID, Period: string(d.Period), FirstDay: d.firstDay(), AskedMinute: d.askedMinute, State: string(d.State), Error: d.Error,
	})
	if err != nil {
		return fmt.Errorf("note what became of a summary: %w", err)
	}
	return nil
}

// Prune forgets what was last tried before a time.
func Prune(ctx context.Context, q postgres.Querier, before time.Time) error {
	return outbounddb.New(q).DigestSendPrune(ctx, before)
}
