package callback

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/phone"
	"callvault/internal/store"
)

// State says what became of a case.
type State string

// The states of a case.
const (
	Waiting    State = "waiting"     // on the list now
	CalledBack State = "called_back" // took a call from any site
	GotThrough State = "got_through" // rang again and was answered, at any site
	Closed     State = "closed"      // by staff, before either of those
	Expired    State = "expired"     // none of those within Window
	Erased     State = "erased"      // still waiting when the caller was erased, so nobody can tell
	Withheld   State = "withheld"    // left neither a number nor a message
)

// Attempt is one call that nobody took. Its outcome is unknown if the caller was last seen waiting.
type Attempt struct {
	CallID             uuid.UUID
	Outcome            call.Outcome
	Line, Queue        string
	StartedAt, EndedAt time.Time
}

// Case is one number's attempts at one site, up to whatever settled them.
// Each call from a withheld number is a case of its own.
type Case struct {
	SiteID    int32
	Number    string    // empty when withheld
	Attempts  []Attempt // oldest first, at least one
	State     State
	Outcome   Outcome   // only when Closed
	SettledAt time.Time // only when CalledBack, GotThrough or Closed
}

// ID names the case without its number. It is that of its first call.
func (c Case) ID() uuid.UUID { return c.Attempts[0].CallID }

// Since is when the first attempt ended.
func (c Case) Since() time.Time { return c.Attempts[0].EndedAt }

// Last is the latest attempt.
func (c Case) Last() Attempt { return c.Attempts[len(c.Attempts)-1] }

// CallIDs lists the calls behind the case.
func (c Case) CallIDs() []uuid.UUID {
	ids := make([]uuid.UUID, len(c.Attempts))
	for i, a := range c.Attempts {
		ids[i] = a.CallID
	}
	return ids
}

func (c Case) has(callID uuid.UUID) bool {
	return slices.ContainsFunc(c.Attempts, func(a Attempt) bool { return a.CallID == callID })
}

// readCases returns the cases that the chosen calls make, oldest first.
func readCases(ctx context.Context, q *store.Queries, chosen store.CallbackMissesParams, now time.Time) ([]Case, error) {
	chosen.WindowS = int32(Window / time.Second)
	var err error
	if chosen.LastSeenWaiting, err = lastSeenWaiting(ctx, q, chosen, now); err != nil {
		return nil, err
	}
	misses, err := q.CallbackMisses(ctx, chosen)
	if err != nil {
		return nil, fmt.Errorf("read missed calls: %w", err)
	}
	erasedAt, err := erasureTimes(ctx, q, misses)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(misses, func(a, b store.CallbackMissesRow) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), bytes.Compare(a.ID[:], b.ID[:]))
	})

	type key struct {
		siteID    int32
		number    string
		state     State
		settledAt int64
	}
	var cases []Case
	latest := map[key]int{}
	for _, m := range misses {
		c := caseOf(m, now, erasedAt[m.FromNumber])
		k := key{c.SiteID, c.Number, c.State, c.SettledAt.UnixMicro()}
		i, seen := latest[k]
		if seen && c.Number != "" && (c.State != Expired || m.StartedAt.Sub(cases[i].Last().StartedAt) <= Window) {
			cases[i].Attempts = append(cases[i].Attempts, c.Attempts...)
			continue
		}
		latest[k] = len(cases)
		cases = append(cases, c)
	}
	slices.SortFunc(cases, func(a, b Case) int {
		return cmp.Or(a.Since().Compare(b.Since()), bytes.Compare(a.Attempts[0].CallID[:], b.Attempts[0].CallID[:]))
	})
	return cases, nil
}

func caseOf(m store.CallbackMissesRow, now, erasedAt time.Time) Case {
	attempt := Attempt{CallID: m.ID, Outcome: cmp.Or(call.Outcome(m.Outcome), call.Unknown), Line: m.ToNumber, Queue: m.Queue, StartedAt: m.StartedAt, EndedAt: m.EndedAt}
	c := Case{SiteID: m.SiteID, Number: m.FromNumber, Attempts: []Attempt{attempt}}
	switch {
	case !m.ClosedAt.IsZero() && (m.ReachedAt.IsZero() || m.ClosedAt.Before(m.ReachedAt)):
		c.State, c.Outcome, c.SettledAt = Closed, Outcome(m.ClosedOutcome), m.ClosedAt
	case call.Direction(m.ReachedDirection) == call.Outbound:
		c.State, c.SettledAt = CalledBack, m.ReachedAt
	case call.Direction(m.ReachedDirection) == call.Inbound:
		c.State, c.SettledAt = GotThrough, m.ReachedAt
	case c.Number == "" && attempt.Outcome != call.Voicemail:
		c.State = Withheld
	case phone.IsAlias(c.Number) && !m.StartedAt.Before(erasedAt.Add(-Window)):
		c.State = Erased
	case m.StartedAt.Before(now.Add(-Window)):
		c.State = Expired
	default:
		c.State = Waiting
	}
	return c
}

// A provider's clock may be ahead of ours, so the list has no upper bound.
var endOfTime = time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC)
