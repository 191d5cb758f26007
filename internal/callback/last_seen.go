package callback

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/report"
	"callvault/internal/store"
)

// lastSeenWaiting finds, among the chosen sites and times, the callers who were waiting when we lost sight of them.
func lastSeenWaiting(ctx context.Context, q *store.Queries, chosen store.CallbackMissesParams, now time.Time) ([]uuid.UUID, error) {
	if len(chosen.SiteIds) == 0 {
		return nil, nil
	}
	gaps, err := report.ReadOwnGaps(ctx, q, practice.Period{From: slices.MinFunc(chosen.Froms, time.Time.Compare), To: endOfTime})
	if err != nil {
		return nil, err
	}
	params := store.CallsLastSeenWaitingParams{
		SiteIds: chosen.SiteIds, Froms: chosen.Froms, Tos: chosen.Tos, Now: now, ExpiryS: int32(call.WaitingExpiry / time.Second),
	}
	for _, siteID := range chosen.SiteIds {
		for _, gap := range gaps.At(siteID) {
			params.GapSiteIds, params.GapFroms, params.GapTos = append(params.GapSiteIds, siteID), append(params.GapFroms, gap.From), append(params.GapTos, gap.To)
		}
	}
	ids, err := q.CallsLastSeenWaiting(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find callers last seen waiting: %w", err)
	}
	return ids, nil
}
