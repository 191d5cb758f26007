package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/practice"
	"callvault/internal/reconcile"
	"callvault/internal/store"
	"callvault/internal/trust"
)

// outageProvider is the account that lost a morning.
const outageProvider = "ringcentral"

// outageTime is most of a weekday morning, in the last week and beyond the reach of any sweep.
func outageTime(start time.Time, zone *time.Location) practice.Period {
	day := practice.DateOf(start.In(zone)).AddDays(-3)
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = day.AddDays(-1)
	}
	from := time.Date(day.Year, day.Month, day.Day, 8, 12, 0, 0, zone)
	return practice.Period{From: from, To: from.Add(2*time.Hour + 35*time.Minute)}
}

// withOutage takes one account's calls out of a past morning, so that reports have
// a gap to show. It records what a real outage would have left: an incident for
// each site, and a sweep for which the provider had nothing.
func (t *traffic) withOutage(ctx context.Context, q *store.Queries, past []pastCall, lost practice.Period) ([]pastCall, error) {
	var sourceID int32
	for _, f := range t.feeds {
		if f.account.provider != outageProvider {
			continue
		}
		sourceID = f.account.source.ID
		err := q.IncidentAdd(ctx, store.IncidentAddParams{
			Code: string(trust.Subscription), SiteID: f.siteID, SourceID: sourceID, StartedAt: lost.From, EndedAt: &lost.To,
			Message: "The phone provider is not sending call updates. Phones may still be ringing.",
		})
		if err != nil {
			return nil, fmt.Errorf("record the demo's outage: %w", err)
		}
	}
	sweptAt := lost.To.Add(2 * time.Hour)
	err := q.SweepAdd(ctx, store.SweepAddParams{
		SourceID: sourceID, Cause: string(reconcile.Scheduled), StartedAt: sweptAt, FinishedAt: sweptAt.Add(time.Second),
		FromAt: lost.From, ToAt: lost.To, Error: reconcile.ErrListedNothing.Error(),
	})
	if err != nil {
		return nil, fmt.Errorf("record the demo's outage: %w", err)
	}
	return slices.DeleteFunc(past, func(c pastCall) bool {
		return c.account.provider == outageProvider && !c.Start.Before(lost.From) && c.Start.Before(lost.To)
	}), nil
}
