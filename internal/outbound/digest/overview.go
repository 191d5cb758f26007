package digest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"callvault/internal/insight/report"
)

// Subscription is one person's schedules, and how they have fared.
type Subscription struct {
	Reader
	Schedules []Schedule
	// Next is when each schedule's next e-mail goes.
	Next       map[Period]time.Time
	Deliveries []Delivery // newest first
}

// Trouble is the latest e-mail of either schedule that is not known to have gone, unless the same summary has gone since.
func (s Subscription) Trouble() (Delivery, bool) {
	for _, schedule := range s.Schedules {
		i := slices.IndexFunc(s.Deliveries, func(d Delivery) bool { return d.Period == schedule.Period && (!d.Asked() || d.State == Sent) })
		if i >= 0 && s.Deliveries[i].Troubled() {
			return s.Deliveries[i], true
		}
	}
	return Delivery{}, false
}

func subscriptionOf(r Reader, schedules []Schedule, l ledger, now time.Time) Subscription {
	sub := Subscription{Reader: r, Schedules: schedules, Next: map[Period]time.Time{}, Deliveries: slices.Clone(l)}
	owed := map[Period]report.Dates{}
	for _, s := range schedules {
		d, isOwed := s.owed(r, l, now)
		if isOwed {
			owed[s.Period] = d.Dates
		}
		next := s.Period.around(d.Dates.To.AddDays(1))
		// Moving the day later does not send the same period again.
		if early, tried := l.scheduled(s.Period, next); tried && early.State != Retrying {
			next = s.Period.around(next.To.AddDays(1))
		}
		sub.Next[s.Period] = s.dueAt(r, next)
	}
	for i, d := range l {
		if d.State == Retrying && owed[d.Period] != d.Dates {
			sub.Deliveries[i].State = Failed // It was turned off, or a newer one has taken its place.
		}
	}
	return sub
}

// Subscription reads one person's, and whether there is a mail server to send it.
func (m *Mailer) Subscription(ctx context.Context, r Reader) (sub Subscription, hasServer bool, err error) {
	schedules, schedulesErr := m.schedules(ctx)
	ledgers, ledgersErr := m.ledgers(ctx)
	hasServer, serverErr := m.HasMail(ctx)
	return subscriptionOf(r, schedules[r.ID], ledgers[r.ID], m.Now()), hasServer, errors.Join(schedulesErr, ledgersErr, serverErr)
}

// Subscriptions lists everyone who gets a summary, by name.
func (m *Mailer) Subscriptions(ctx context.Context) (all []Subscription, err error) {
	schedules, err := m.schedules(ctx)
	if err != nil || len(schedules) == 0 {
		return nil, err
	}
	readers, readersErr := m.readers(ctx)
	ledgers, ledgersErr := m.ledgers(ctx)
	for id, r := range readers {
		if len(schedules[id]) > 0 {
			all = append(all, subscriptionOf(r, schedules[id], ledgers[id], m.Now()))
		}
	}
	slices.SortFunc(all, func(a, b Subscription) int {
		return cmp.Or(cmp.Compare(a.ShownName(), b.ShownName()), cmp.Compare(a.ID, b.ID))
	})
	return all, errors.Join(readersErr, ledgersErr)
}
