package digest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/remote"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

const (
	// composeLimit keeps one person's summary from holding up everyone else's.
	composeLimit = 2 * time.Minute
	askedPerDay  = 10
	// perMinute leaves room for alerts within the 30 that Microsoft 365 allows a mailbox.
	perMinute = 20
)

var (
	errNoServer  = refusal.Invalid("no mail server is set up")
	errTooSoon   = refusal.TooMany("you asked for one a moment ago; wait a minute")
	errTooMany   = refusal.TooMany("you can ask for %d in a day", askedPerDay)
	errUnwritten = errors.New("the summary could not be worked out; the server's log says why")
)

// Tick sends what is due. Every instance may call it, since the ledger chooses who sends.
func (m *Mailer) Tick(ctx context.Context) error {
	schedules, err := m.schedules(ctx)
	if err != nil || len(schedules) == 0 {
		return err
	}
	if hasMail, err := m.HasMail(ctx); err != nil || !hasMail {
		return err
	}
	readers, readersErr := m.readers(ctx)
	ledgers, ledgersErr := m.ledgers(ctx)
	if err := errors.Join(readersErr, ledgersErr); err != nil {
		return err
	}
	var errs []error
	room := perMinute
	for _, l := range ledgers {
		room -= l.triedSince(m.Now().Add(-time.Minute))
	}
	for id, r := range readers {
		for _, s := range schedules[id] {
			if d, owed := s.owed(r, ledgers[id], m.Now()); owed && !d.retryAt().After(m.Now()) && room > 0 && ctx.Err() == nil {
				room--
				errs = append(errs, m.sendScheduled(ctx, r, d))
			}
		}
	}
	return errors.Join(errs...)
}

// owed is the delivery that a schedule has still to make, or to try again.
func (s Schedule) owed(r Reader, l ledger, now time.Time) (Delivery, bool) {
	dates, wanted := s.latest(r, now)
	if d, tried := l.scheduled(s.Period, dates); tried {
		return d, d.State == Retrying
	}
	return Delivery{Period: s.Period, Dates: dates, userID: r.ID}, wanted
}

func (m *Mailer) sendScheduled(ctx context.Context, r Reader, d Delivery) error {
	// Written before the claim, so that a stop in this, the slow part, costs nothing.
	letter, composeErr := m.compose(ctx, r, d.Period, d.Dates)
	readers, readersErr := m.readers(ctx)
	schedules, schedulesErr := m.schedules(ctx)
	if err := errors.Join(readersErr, schedulesErr); err != nil {
		return err
	}
	// Whoever has just lost a site gets a new summary on the next tick, and whoever has just turned it off gets none.
	now, eligible := readers[r.ID]
	if !eligible || !slices.Equal(practice.IDs(now.Sites), practice.IDs(r.Sites)) ||
		!slices.ContainsFunc(schedules[r.ID], func(s Schedule) bool { return s.Period == d.Period }) {
		return nil
	}
	if mine, err := m.claim(ctx, &d); err != nil || !mine {
		return err
	}
	_, err := m.deliver(ctx, now, d, letter, composeErr)
	return err
}

// SendNow sends a person the summary of the last whole period, in one attempt and apart from their schedule.
func (m *Mailer) SendNow(ctx context.Context, r Reader, p Period) (Delivery, error) {
	hasMail, serverErr := m.HasMail(ctx)
	ledgers, ledgersErr := m.ledgers(ctx)
	now, asked := m.Now(), 0
	for _, d := range ledgers[r.ID] {
		if d.Asked() && now.Sub(d.TriedAt) < 24*time.Hour {
			asked++
		}
	}
	switch err := errors.Join(serverErr, ledgersErr); {
	case err != nil:
		return Delivery{}, err
	case !r.Eligible():
		return Delivery{}, errNotEligible
	case !hasMail:
		return Delivery{}, errNoServer
	case asked >= askedPerDay:
		return Delivery{}, errTooMany
	}
	d := Delivery{Period: p, Dates: p.lastEnded(r, now), userID: r.ID, askedMinute: now.Unix() / 60}
	if mine, err := m.claim(ctx, &d); err != nil || !mine {
		return d, cmp.Or(err, error(errTooSoon))
	}
	letter, composeErr := m.compose(ctx, r, p, d.Dates)
	return m.deliver(ctx, r, d, letter, composeErr)
}

// deliver makes a claimed attempt, and records what came of it.
func (m *Mailer) deliver(ctx context.Context, r Reader, d Delivery, letter Letter, composeErr error) (Delivery, error) {
	// A shutdown waits for the answer, or the e-mail would be left unconfirmed.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remote.Timeout+10*time.Second)
	defer cancel()
	err := errUnwritten
	if composeErr == nil {
		err = m.Send(ctx, mail.Message{
			ID: fmt.Sprintf("summary.%d.%d.%s.%s.%d", r.ID, r.CreatedAt.UnixMicro(), d.Period, d.Dates.From, d.askedMinute),
			To: r.Name, Subject: letter.Subject, Text: letter.Text, HTML: letter.HTML, Date: m.Now(),
		})
	}
	rejected, said := errors.AsType[*remote.RejectedError](err)
	switch {
	case err == nil:
		d.State = Sent
	case said && rejected.Unanswered:
		d.State = Unconfirmed
	case said && rejected.Final, d.Asked(), d.attempts >= attemptsMost:
		d.State = Failed
	default:
		d.State = Retrying
	}
	if d.Error = ""; err != nil {
		d.Error = err.Error()
		m.Log.Warn("a summary was not delivered", "user", r.ID, "state", d.State, "error", cmp.Or(composeErr, err))
	}
	return d, m.finish(ctx, d)
}
