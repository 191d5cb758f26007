// Package callstore reads what the workers have stored: a call's row, and the facts behind it.
package callstore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Row is a row of the calls table.
type Row ingestdb.Call

// Record returns the row as a call, as it reads at now.
func (c Row) Record(now time.Time) call.Call {
	return call.Call{
		ID: c.ID, SourceID: c.SourceID, ProviderCallID: c.ProviderCallID, SiteID: c.SiteID, Queue: c.Queue,
		Direction: call.Direction(c.Direction), From: c.FromNumber, To: c.ToNumber,
		State: call.State(c.State), Outcome: call.Outcome(c.Outcome), Inferred: c.Inferred, Agent: c.Agent,
		StartedAt: c.StartedAt, WaitingSince: postgres.OrZero(c.WaitingSince), AnsweredAt: postgres.OrZero(c.AnsweredAt),
		EndedAt: postgres.OrZero(c.EndedAt), ExpiresAt: postgres.OrZero(c.ExpiresAt),
		WaitS: c.WaitS, TalkS: c.TalkS, TotalS: c.TotalS, Settled: c.Settled, Recovered: c.Recovered,
		Blocked: c.Blocked, Stranded: c.Stranded, Machine: c.Machine,
	}.AsOf(now)
}

// Rows returns the calls that exist among ids, in no order.
func Rows(ctx context.Context, q postgres.Querier, ids ...uuid.UUID) ([]Row, error) {
	found, err := ingestdb.New(q).CallsByID(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read calls: %w", err)
	}
	rows := make([]Row, len(found))
	for i, row := range found {
		rows[i] = Row(row)
	}
	return rows, nil
}
