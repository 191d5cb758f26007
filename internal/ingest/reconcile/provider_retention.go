package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
)

// A provider forgets its oldest calls first, and answers for those days as if nobody had rung.
// So a sweep vouches for the past only as far back as the provider is seen to list a call.
const (
	// rememberedFor is how long every provider keeps a call. Routine sweeps stay within it.
	rememberedFor = deepReach + 2*overlap
	// knownCallLookback is how much further back a catch-up goes to list one call that we know of.
	knownCallLookback = 7 * 24 * time.Hour
	// minEmptyPeriod is how long the provider must list nothing before the calls that we know of are counted against it.
	minEmptyPeriod = 12 * time.Hour
)

// noteListed keeps the hours in which the provider's record has calls, and the start of the oldest.
func (s *sweeper) noteListed(records []fetched) {
	for _, record := range records {
		for _, facts := range record.facts {
			for _, f := range facts {
				if f.At.IsZero() {
					continue
				}
				hour := f.At.Truncate(time.Hour)
				s.listedHours = s.listedHours.Plus(practice.Period{From: hour, To: hour.Add(time.Hour)})
				if s.oldestListed == nil || f.At.Before(*s.oldestListed) {
					s.oldestListed = new(practice.Later(f.At, s.From))
				}
			}
		}
	}
}

// forgottenTo is where the part of the window that the provider may have forgotten ends, or nil if there is none.
func (s *sweeper) forgottenTo(ctx context.Context) (*time.Time, error) {
	end := practice.Earlier(s.To, s.StartedAt.Add(-rememberedFor))
	if !end.After(s.From) {
		return nil, nil //nolint:nilnil // It is stored as null.
	}
	for _, hole := range slices.Backward(practice.Periods{{From: s.From, To: end}}.Minus(s.listedHours...)) {
		if hole.To.Sub(hole.From) < minEmptyPeriod || s.oldestListed == nil || hole.From.Before(*s.oldestListed) {
			continue
		}
		// A day lost from the middle of the record casts doubt on all before it.
		if err := s.checkEmpty(ctx, hole); errors.Is(err, ErrListedNothing) {
			return &hole.To, nil
		} else if err != nil {
			return nil, err
		}
	}
	// Catch-ups and backfills read a long stretch in steps, which speak for each other.
	oldest, err := ingestdb.New(s.q).SweepsShareOldest(ctx, ingestdb.SweepsShareOldestParams{
		SourceID: s.source.ID, Since: s.StartedAt.Add(-24 * time.Hour), OldestListedAt: s.oldestListed, AtMost: end,
	})
	if err != nil {
		return nil, fmt.Errorf("see how far back the provider remembers: %w", err)
	}
	return &oldest, nil
}

// backToKnownCall moves the start of a long catch-up back to a call that we hold. If the
// provider still lists that, its silence about a closed weekend afterwards can be believed.
func (a *sourceRunner) backToKnownCall(ctx context.Context, from, now time.Time) (time.Time, error) {
	if now.Sub(from) <= rememberedFor {
		return from, nil
	}
	known, err := ingestdb.New(a.q).CallLastSettledOfSource(ctx, ingestdb.CallLastSettledOfSourceParams{
		SiteIds: a.Practice.Current().AllIDs(), SourceID: a.source.ID, FromAt: from.Add(-knownCallLookback), ToAt: from,
	})
	if err != nil {
		return from, fmt.Errorf("find the last call before a catch-up: %w", err)
	}
	return known.Add(-time.Minute), nil
}
