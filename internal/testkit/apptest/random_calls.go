package apptest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// OneOf draws one of its choices.
func OneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// RandomCaller is the i'th of the numbers that StoreRandomCalls uses. The first ten are British.
func RandomCaller(i int) string {
	if i < 10 {
		return fmt.Sprintf("+44770090012%d", i)
	}
	return fmt.Sprintf("+1312555%04d", 7000+i)
}

// StoreRandomCalls writes n ended calls of every kind straight to the database, and returns them
// newest first. They are spread over the days before now, and callers 0 and 10 make a sixth each.
// It needs a source. Waits sit on the edges of bands and of common targets.
func (a *App) StoreRandomCalls(random *rand.Rand, n, days int, sites ...practice.Site) []call.Call {
	a.t.Helper()
	calls, rows := make([]call.Call, n), make([][]any, n)
	step := time.Duration(days) * 24 * time.Hour / time.Duration(n)
	for i := range calls {
		c := randomCall(random, a.Config.Now().Add(-time.Hour-time.Duration(i)*step).Truncate(time.Minute), OneOf(random, sites...).ID)
		calls[i], rows[i] = c, []any{
			c.ID, c.StartedAt, c.EndedAt, 1, c.SiteID, c.WaitS, c.TalkS, false, false, false,
			string(c.Direction), string(c.State), string(c.Outcome), "", c.From, c.To, c.Queue, c.Agent, []string{},
		}
	}
	_, err := a.Pool.CopyFrom(a.t.Context(), pgx.Identifier{"calls"}, []string{
		"id", "started_at", "ended_at", "source_id", "site_id", "wait_s", "talk_s", "inferred", "settled", "recovered",
		"direction", "state", "outcome", "provider_call_id", "from_number", "to_number", "queue", "agent", "places",
	}, pgx.CopyFromRows(rows))
	a.must(err)
	return calls
}

func randomCall(random *rand.Rand, start time.Time, siteID int32) call.Call {
	const line = "+12025550100"
	sometimes := func(seconds ...int32) *int32 {
		if random.IntN(20) == 0 {
			return nil
		}
		return new(OneOf(random, seconds...))
	}
	c := call.Call{
		ID: uuid.NewSHA1(uuid.Nil, binary.BigEndian.AppendUint64(nil, random.Uint64())), SiteID: siteID,
		StartedAt: start, EndedAt: start.Add(8 * time.Minute), State: call.StateEnded, Direction: call.Inbound, To: line,
		From:    RandomCaller(OneOf(random, 0, 10, random.IntN(150), random.IntN(150), random.IntN(150), random.IntN(150))),
		Outcome: OneOf(random, append([]call.Outcome{call.Answered, call.Answered, call.Abandoned}, call.Outcomes...)...),
		Queue:   OneOf(random, "", "Reception", "Tests & results"),
		WaitS:   sometimes(0, 4, 5, 9, 10, 20, 21, 59, 60, 61, 119, 120, 299, 300),
	}
	if c.Outcome == call.Answered {
		c.Agent, c.TalkS = OneOf(random, "", "Desk 1", "Desk 2"), sometimes(2, 45, 100)
	}
	switch random.IntN(12) {
	case 0:
		c.From = ""
	case 1, 2:
		c.Direction, c.From, c.To = call.Outbound, line, c.From
	}
	return c
}
