package report

// This file adds up stretches of time: from rollups where there are any, and from the calls elsewhere.

import (
	"context"
	"iter"
	"time"

	"callvault/internal/insight/rollup"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Rollups lists the kinds that reports read.
func Rollups() []rollup.Kind { return []rollup.Kind{figuresKind, spansKind} }

// A rollup of figures is two tallies: of the calls in opening hours, and of the others.
var figuresKind = rollup.Kind{Name: "figures", Version: 1, Count: countFigures}

func countFigures(ctx context.Context, q postgres.Querier, of rollup.Stretch, periods []practice.Period, now time.Time) ([]rollup.Rollup, error) {
	rollups, open, closed := make([]rollup.Rollup, len(periods)), make([]*tally, len(periods)), make([]*tally, len(periods))
	for i, p := range periods {
		rollups[i], open[i], closed[i] = rollup.Rollup{Valid: rollup.Always, Reach: p}, wholeTally(), wholeTally()
	}
	err := eachInbound(ctx, q, []rollup.Stretch{of}, now, func(c *inboundCall) {
		into := closed
		if c.inHours() {
			into = open
		}
		for i, p := range periods {
			if c.startedAt.Before(p.From) || !c.startedAt.Before(p.To) {
				continue
			}
			into[i].count(c)
			switch valid := &rollups[i].Valid; {
			case c.expiresAt == nil:
			case c.expiresAt.After(now):
				valid.To = practice.Earlier(valid.To, *c.expiresAt)
			default:
				valid.From = practice.Later(valid.From, *c.expiresAt)
			}
		}
	})
	for i := range rollups {
		var e rollup.Encoder
		e.Bytes(open[i].encode())
		e.Bytes(closed[i].encode())
		rollups[i].Sums = e
	}
	return rollups, err
}

// turn runs one step of a read when it may.
type turn func(ctx context.Context, step func() error) error

func atOnce(_ context.Context, step func() error) error { return step() }

// sums is one answer's reading of the figures.
type sums struct {
	q       postgres.Querier
	rollups *rollup.View
	open    *bool // as in Query
	now     time.Time
	turn    turn
}

func (r *Reader) openSums(ctx context.Context, open *bool, now time.Time, turn turn) (sums, error) {
	view, err := rollup.Open(ctx, r.q, figuresKind, now)
	return sums{q: r.q, rollups: view, open: open, now: now, turn: turn}, err
}

// add adds the calls of some stretches to their sites' tallies.
func (s sums) add(ctx context.Context, wanted []rollup.Stretch, tallyOf func(siteID int32) *tally) error {
	return s.read(ctx, s.rollups.Read, wanted, func(site *practice.Site, _ time.Time) *tally { return tallyOf(site.ID) })
}

// addByDay gives each day of one site a whole tally of its own.
func (s sums) addByDay(ctx context.Context, wanted []rollup.Stretch, days map[practice.Date]*tally) error {
	return s.read(ctx, s.rollups.Days, wanted, func(site *practice.Site, at time.Time) *tally {
		date := site.Day(at)
		if days[date] == nil {
			days[date] = wholeTally()
		}
		return days[date]
	})
}

type readStored func(context.Context, []rollup.Stretch, rollup.Visit) (rest []rollup.Stretch, err error)

func (s sums) read(ctx context.Context, stored readStored, wanted []rollup.Stretch, tallyAt func(*practice.Site, time.Time) *tally) error {
	var rest []rollup.Stretch
	err := s.turn(ctx, func() (err error) {
		rest, err = stored(ctx, wanted, func(of rollup.Stretch, d *rollup.Decoder) {
			t := tallyAt(of.Site, of.From)
			d.Part(Keeps(s.open, true), t.decode)
			d.Part(Keeps(s.open, false), t.decode)
		})
		return err
	})
	if err != nil {
		return err
	}
	for step := range Steps(rest, s.now) {
		err := s.turn(ctx, func() error {
			return eachInbound(ctx, s.q, step, s.now, func(c *inboundCall) {
				if s.open == nil || *s.open == c.inHours() {
					tallyAt(c.site, c.startedAt).count(c)
				}
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Keeps reports whether a Query's Open keeps what began in opening hours, or outside them.
func Keeps(open *bool, inHours bool) bool { return open == nil || *open == inHours }

// Steps cuts a read of the calls into parts, between which others can run, so that a long report does not make a short one wait for all of it.
func Steps(all []rollup.Stretch, now time.Time) iter.Seq[[]rollup.Stretch] {
	return func(yield func([]rollup.Stretch) bool) {
		first, days := 0, 0.0
		for i, s := range all {
			if days += daysIn(s.Period, now); days < heavyDays && i < len(all)-1 {
				continue
			}
			if !yield(all[first : i+1]) {
				return
			}
			first, days = i+1, 0
		}
	}
}
