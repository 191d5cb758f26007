package report

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Talk is a conversation that is going on.
type Talk struct {
	Direction              call.Direction
	Agent, Queue, From, To string
	Since                  time.Time // zero if the provider did not say
}

// Talks returns the conversations at each of the sites, in any direction, longest first.
func (r *Reader) Talks(ctx context.Context, sites []practice.Site) (map[int32][]Talk, error) {
	params := insightdb.CallsTalkingParams{Now: r.now()}
	params.SiteIds = practice.IDs(sites)
	rows, err := insightdb.New(r.q).CallsTalking(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read who is on a call: %w", err)
	}
	talks := map[int32][]Talk{}
	for _, row := range rows {
		talks[row.SiteID] = append(talks[row.SiteID], Talk{
			Direction: call.Direction(row.Direction), Agent: row.Agent, Queue: row.Queue,
			From: row.FromNumber, To: row.ToNumber, Since: postgres.OrZero(row.AnsweredAt),
		})
	}
	return talks, nil
}

// QueueDay is one queue's inbound calls so far today.
type QueueDay struct{ Answered, Abandoned int64 }

// QueuesToday returns each site's queues by name. Calls that rang a phone directly are under "".
func (r *Reader) QueuesToday(ctx context.Context, sites []practice.Site) (map[int32]map[string]QueueDay, error) {
	var params insightdb.QueuesSinceParams
	queues, now := map[int32]map[string]QueueDay{}, r.now()
	for _, site := range sites {
		day := site.Day(now)
		params.SiteIds = append(params.SiteIds, site.ID)
		params.Froms, params.Tos = append(params.Froms, day.Start(site.Zone)), append(params.Tos, day.AddDays(1).Start(site.Zone))
		queues[site.ID] = map[string]QueueDay{}
	}
	rows, err := insightdb.New(r.q).QueuesSince(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("count the day's calls by queue: %w", err)
	}
	for _, row := range rows {
		queues[row.SiteID][row.Queue] = QueueDay{Answered: row.Answered, Abandoned: row.Abandoned}
	}
	return queues, nil
}
