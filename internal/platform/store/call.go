package store

import (
	"encoding/json"
	"fmt"
	"time"

	"callvault/internal/call"
)

// Record returns the row as a call, as it reads at now.
func (c Call) Record(now time.Time) call.Call {
	return call.Call{
		ID: c.ID, SourceID: c.SourceID, ProviderCallID: c.ProviderCallID, SiteID: c.SiteID, Queue: c.Queue,
		Direction: call.Direction(c.Direction), From: c.FromNumber, To: c.ToNumber,
		State: call.State(c.State), Outcome: call.Outcome(c.Outcome), Inferred: c.Inferred, Agent: c.Agent,
		StartedAt: c.StartedAt, WaitingSince: OrZero(c.WaitingSince), AnsweredAt: OrZero(c.AnsweredAt),
		EndedAt: OrZero(c.EndedAt), ExpiresAt: OrZero(c.ExpiresAt),
		WaitS: c.WaitS, TalkS: c.TalkS, TotalS: c.TotalS, Settled: c.Settled, Recovered: c.Recovered,
		Blocked: c.Blocked, Stranded: c.Stranded, Machine: c.Machine,
	}.AsOf(now)
}

// OrZero reads a nullable time.
func OrZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// AppendFacts decodes one row of the facts table onto facts.
func AppendFacts(facts []call.Fact, stored []byte) ([]call.Fact, error) {
	var more []call.Fact
	if err := json.Unmarshal(stored, &more); err != nil {
		return facts, fmt.Errorf("read stored facts: %w", err)
	}
	return append(facts, more...), nil
}
