// Package rollup stores sums over each site's days and months, so that a report's cost depends on
// the periods that it shows and not on their calls. It does not know what the sums mean.
//
// A rollup only ever saves work. Triggers add a mark in the same transaction as any change to the
// calls. A View hands out the rollups that no mark touches, and says what they leave to be counted
// from the calls. A Keeper takes marks away together with the rollups that they touch, and counts
// those again. So an answer is exact however far behind the Keeper is, and with no rollups at all.
package rollup

import (
	"context"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Always includes every instant at which a call can have begun.
var Always = practice.Period{From: time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), To: time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC)}

// Kind is one sort of sums.
type Kind struct {
	// Name is stored.
	Name string
	// Version goes up whenever the rule or the layout of the sums changes, which has all counted again.
	Version int64
	// Count works out one Rollup for each of some periods, which may overlap, and together make up a stretch.
	Count func(ctx context.Context, q postgres.Querier, of Stretch, periods []practice.Period, now time.Time) ([]Rollup, error)
	// Stamp, if set, reads whatever else the sums rest on that leaves no mark when it changes.
	Stamp func(ctx context.Context, q postgres.Querier) (Stamp, error)
}

// Stamp returns a number that changes when a rollup with that reach must be counted again.
type Stamp func(reach practice.Period) int64

func (k Kind) readStamp(ctx context.Context, q postgres.Querier) (Stamp, error) {
	if k.Stamp == nil {
		return func(practice.Period) int64 { return 0 }, nil
	}
	return k.Stamp(ctx, q)
}

// Rollup is the sums of one period, and what would change them besides the site's own calls in it.
type Rollup struct {
	Sums []byte
	// Valid is the readings of the clock for which the sums hold.
	Valid practice.Period
	// Any call of one of the Callers within Reach may change the sums, at whichever site. Reach includes the period.
	Reach   practice.Period
	Callers []Caller
}

// Caller is a number, or the one call of someone who withheld theirs. Only a short hash of it is stored.
type Caller struct {
	Number string
	CallID uuid.UUID
}

// Stretch is some of one site's time.
type Stretch struct {
	practice.Period
	Site *practice.Site
}

// Columns lays stretches out for a query.
func Columns(stretches []Stretch) (siteIDs []int32, froms, tos []time.Time) {
	for _, s := range stretches {
		siteIDs, froms, tos = append(siteIDs, s.Site.ID), append(froms, s.From), append(tos, s.To)
	}
	return siteIDs, froms, tos
}

// monthOf returns the site's calendar month at an instant.
func monthOf(site *practice.Site, t time.Time) practice.Period {
	day := site.Day(t)
	first := practice.Date{Year: day.Year, Month: day.Month, Day: 1}
	next := practice.DateOf(first.Start(time.UTC).AddDate(0, 1, 0))
	return practice.Period{From: first.Start(site.Zone), To: next.Start(site.Zone)}
}
