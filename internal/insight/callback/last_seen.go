package callback

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// markLastSeenWaiting marks those of some calls that lastSeenWaiting would find.
func (r reader) markLastSeenWaiting(ctx context.Context, calls []phoneCall) error {
	periods, doubtful := sitePeriods{}, map[uuid.UUID]*phoneCall{}
	for i := range calls {
		if c := &calls[i]; c.endUnknown() {
			p, seen := periods[c.SiteID]
			if !seen || c.StartedAt.Before(p.From) {
				p.From = c.StartedAt
			}
			p.To = practice.Later(p.To, c.StartedAt.Add(time.Second))
			periods[c.SiteID], doubtful[c.ID] = p, c
		}
	}
	ids, err := r.lastSeenWaiting(ctx, periods)
	for _, id := range ids {
		if c := doubtful[id]; c != nil {
			c.lastSeenWaiting = true
		}
	}
	return err
}

// lastSeenWaiting finds, among some sites and times, the callers who were waiting when we lost sight of them.
func (r reader) lastSeenWaiting(ctx context.Context, periods sitePeriods) ([]uuid.UUID, error) {
	if len(periods) == 0 {
		return nil, nil
	}
	gaps, err := report.ReadOwnGaps(ctx, r.q, practice.Period{From: periods.span().From, To: allTime.To})
	if err != nil {
		return nil, err
	}
	params := insightdb.CallsLastSeenWaitingParams{Now: r.now, ExpiryS: int32(call.WaitingExpiry / time.Second)}
	params.SiteIds, params.Froms, params.Tos = periods.columns()
	for siteID := range periods {
		for _, gap := range gaps.At(siteID) {
			params.GapSiteIds, params.GapFroms, params.GapTos = append(params.GapSiteIds, siteID), append(params.GapFroms, gap.From), append(params.GapTos, gap.To)
		}
	}
	ids, err := insightdb.New(r.q).CallsLastSeenWaiting(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find callers last seen waiting: %w", err)
	}
	return ids, nil
}
