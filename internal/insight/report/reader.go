// Package report reads calls back: who is waiting now, history, and figures.
// Every screen and route gets its numbers here, so they cannot disagree.
package report

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"callvault/internal/insight/rollup"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Reader answers questions about calls.
type Reader struct {
	q   postgres.Querier
	now func() time.Time

	// These each let one heavy read through at a time. However many are asked for, they
	// then take one core and one connection, and leave the rest to webhooks and quick pages.
	exporting, summing *semaphore.Weighted
}

// NewReader returns a reader on a pool that ingest does not use.
func NewReader(pool *pgxpool.Pool, now func() time.Time) *Reader {
	return &Reader{q: pool, now: now, exporting: semaphore.NewWeighted(1), summing: semaphore.NewWeighted(1)}
}

// RunHeavy runs a heavy read once no other is running.
func (r *Reader) RunHeavy(ctx context.Context, read func() error) error {
	if err := r.summing.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("wait behind other reports: %w", err)
	}
	defer r.summing.Release(1)
	return read()
}

// Range is some sites and a stretch of each one's own days.
type Range struct {
	// Sites is all that the answer may draw on: the caller has applied its scope.
	Sites []practice.Site
	// From and To are inclusive. A zero date sets no bound.
	From, To practice.Date
	// TodayOnly narrows each site to its own present day as well.
	TodayOnly bool
	// DaysBefore lets that many earlier days in, in spite of TodayOnly.
	DaysBefore int
}

// ErrDatesReversed refuses a range that ends before it begins.
var ErrDatesReversed = refusal.Invalid("give a date that is not after `to`").InField("from")

// Check refuses dates that are the wrong way round.
func (in Range) Check() error {
	if !in.To.IsZero() && in.From.After(in.To) {
		return ErrDatesReversed
	}
	return nil
}

var earliest, latest = rollup.Always.From, rollup.Always.To

// days returns one site's first and last day in the range. A zero date sets no bound.
func (r Range) days(site practice.Site, now time.Time) (from, to practice.Date) {
	from, to = r.From, r.To
	if today := site.Day(now); r.TodayOnly {
		if first := today.AddDays(-r.DaysBefore); from.IsZero() || first.After(from) {
			from = first
		}
		if to.IsZero() || to.After(today) {
			to = today
		}
	}
	return from, to
}

// Period returns the instants between which one site's calls are in the range.
func (r Range) Period(site practice.Site, now time.Time) practice.Period {
	from, to := r.days(site, now)
	return practice.Period{From: earliest, To: latest}.OnDays(from, to, site.Zone)
}

// Periods returns each site's Period, by its id.
func (r Range) Periods(now time.Time) map[int32]practice.Period {
	periods := make(map[int32]practice.Period, len(r.Sites))
	for _, site := range r.Sites {
		periods[site.ID] = r.Period(site, now)
	}
	return periods
}

// Stretches returns each site's Period, in the range's order.
func (r Range) Stretches(now time.Time) []rollup.Stretch {
	all := make([]rollup.Stretch, len(r.Sites))
	for i := range r.Sites {
		all[i] = rollup.Stretch{Period: r.Period(r.Sites[i], now), Site: &r.Sites[i]}
	}
	return all
}

// heavyDays is how many days, added over the sites, may be read and still be quick to count.
const heavyDays = 1000

// daysIn leaves out the days that are yet to come.
func daysIn(p practice.Period, now time.Time) float64 {
	return max(min(p.To.Sub(p.From), now.Sub(p.From)).Hours()/24, 0)
}

func (r Range) isHeavy(now time.Time) bool {
	days := 0.0
	for _, s := range r.Stretches(now) {
		days += daysIn(s.Period, now)
	}
	return days > heavyDays
}

func (r Range) bounds(now time.Time) (siteIDs []int32, froms, tos []time.Time) {
	return rollup.Columns(r.Stretches(now))
}
