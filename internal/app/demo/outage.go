package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// outageSource is the account that lost a morning.
const outageSource = "suburbs"

// outageTime is most of a weekday morning, in the last week and older than the carriers' records.
func outageTime(start time.Time, zone *time.Location) practice.Period {
	day := practice.DateOf(start.In(zone)).AddDays(-3)
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = day.AddDays(-1)
	}
	from := time.Date(day.Year, day.Month, day.Day, 8, 12, 0, 0, zone)
	return practice.Period{From: from, To: from.Add(2*time.Hour + 35*time.Minute)}
}

// withOutage takes one account's calls out of a past morning, so that reports have
// a gap to show. It records the incidents that a real outage would have left.
func (t *traffic) withOutage(ctx context.Context, q postgres.Querier, past []pastCall, lost practice.Period) ([]pastCall, error) {
	for _, f := range t.feeds {
		if f.account.source.Name != outageSource {
			continue
		}
		err := trust.AddIncident(ctx, q, trust.Reason{
			Code: trust.FeedGap, SiteID: f.siteID, SourceID: f.account.source.ID, Since: lost.From,
			Message: "Calls to " + f.script.site.name + " have not been reaching the board since " + lost.From.Format("15:04") + ". Phones may still be ringing.",
		}, &lost.To)
		if err != nil {
			return nil, fmt.Errorf("record the demo's outage: %w", err)
		}
	}
	return slices.DeleteFunc(past, func(c pastCall) bool {
		return c.account.source.Name == outageSource && !c.Start.Before(lost.From) && c.Start.Before(lost.To)
	}), nil
}
