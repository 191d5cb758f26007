// Package callstore reads what the workers have stored: a call's row, and the facts behind it.
package callstore

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Row is a row of the calls table. Every layer's generated type for that table converts to it.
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
