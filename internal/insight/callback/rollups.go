package callback

// This file makes the rollups of call-backs. A case rests on more than the calls of its own
// site and day, so most of it is about what else would change one.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Rollups is the kind that FatesIn reads. Each is two Fates: of the cases that began in opening hours, and of the others.
// A change to the fold that alters any past case needs a new version.
func Rollups() rollup.Kind {
	return rollup.Kind{Name: "call-backs", Version: 1, Count: countFates, Stamp: stampGaps}
}

// stampGaps goes by our own gaps, since a caller who was waiting across one is owed a call.
// Those of every site matter, because a case that was handed on began at another.
func stampGaps(ctx context.Context, q postgres.Querier) (rollup.Stamp, error) {
	gaps, err := report.ReadOwnGaps(ctx, q, allTime)
	begun := hashesBefore(gaps, func(g report.OwnGap) time.Time { return g.From })
	ended := hashesBefore(gaps, func(g report.OwnGap) time.Time { return g.To })
	// What is left is the sum over the gaps that touch the reach.
	return func(reach practice.Period) int64 { return begun(reach.To) - ended(reach.From) }, err
}

// hashesBefore returns a way to add up the hashes of the gaps whose edge comes before an instant, without going through them.
func hashesBefore(gaps report.OwnGaps, edge func(report.OwnGap) time.Time) func(time.Time) int64 {
	gaps = slices.SortedFunc(slices.Values(gaps), func(a, b report.OwnGap) int { return edge(a).Compare(edge(b)) })
	sums := make([]int64, len(gaps)+1)
	for i, g := range gaps {
		sums[i+1] = sums[i] + rollup.Hash(int64(g.SiteID), g.From.UnixMicro(), g.To.UnixMicro())
	}
	return func(t time.Time) int64 {
		before, _ := slices.BinarySearchFunc(gaps, t, func(g report.OwnGap, t time.Time) int { return edge(g).Compare(t) })
		return sums[before]
	}
}

func countFates(ctx context.Context, q postgres.Querier, of rollup.Stretch, periods []practice.Period, now time.Time) ([]rollup.Rollup, error) {
	live, err := insightdb.New(q).RollupLiveCalls(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("read the calls in progress: %w", err)
	}
	rowsOf := map[caller][]Row{}
	err = reader{q: q, now: now}.rowsAround(ctx, sitePeriods{of.Site.ID: of.Period}, func(row Row) {
		who := callerOf(row.Number, row.ID())
		rowsOf[who] = append(rowsOf[who], row)
	})
	if err != nil {
		return nil, err
	}
	rollups := make([]rollup.Rollup, len(periods))
	for i, p := range periods {
		rollups[i] = rollupOf(rollup.Stretch{Period: p, Site: of.Site}, rowsOf, live, now)
	}
	return rollups, nil
}

func rollupOf(s rollup.Stretch, rowsOf map[caller][]Row, live []insightdb.RollupLiveCallsRow, now time.Time) rollup.Rollup {
	// A call may go on long after the day on which it began, and meet a gap then.
	r := rollup.Rollup{Valid: rollup.Always, Reach: practice.Period{From: s.From, To: s.To.Add(24 * time.Hour)}}
	var open, closed Fates
	numbers := map[string]bool{}
	for who, rows := range rowsOf {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.mayBeginIn(s.Period) }) {
			continue
		}
		numbers[who.number] = who.number != ""
		r.Callers, r.Reach = append(r.Callers, rollup.Caller{Number: who.number, CallID: who.withheld}), rollup.Span(r.Reach, reachOf(rows, s.Period))
		for _, row := range rows {
			if row.State == Waiting {
				r.Valid.To = practice.Earlier(r.Valid.To, row.keptUntil)
			}
			switch {
			case row.SiteID != s.Site.ID || !within(s.Period, row.Attempts[0].StartedAt):
			case row.inHours(s.Site):
				open.count(row.Case)
			default:
				closed.count(row.Case)
			}
		}
	}
	for _, c := range live {
		if c.SiteID == s.Site.ID && within(s.Period, c.StartedAt) || numbers[c.Party] && within(r.Reach, c.StartedAt) {
			r.Valid.To = practice.Earlier(r.Valid.To, c.ExpiresAt)
			if enough := c.ConnectedAt.Add(ShortestConversation); call.Direction(c.Direction) != call.Inbound && enough.After(now) {
				r.Valid.To = practice.Earlier(r.Valid.To, enough)
			}
		}
	}
	// A clock that is set back must not find cases expired too soon.
	r.Valid.From = practice.Earlier(now, r.Reach.To)
	var e rollup.Encoder
	e.Bytes(open.encode())
	e.Bytes(closed.encode())
	r.Sums = e
	return r
}

// mayBeginIn reports whether a change to the caller's other calls could have a case begin in a period.
// One that was handed on could come from a call at another site, which has not reached us yet.
func (r Row) mayBeginIn(p practice.Period) bool {
	if len(r.departures) > 0 {
		p.To = p.To.Add(Window)
	}
	return slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return within(p, a.StartedAt) })
}

// reachOf is the time in which a caller's calls can alter their cases of a period. Were its clearing
// undone, a row would run on into any that began before it expired, and that one into the next.
func reachOf(rows []Row, p practice.Period) practice.Period {
	chains := practice.Periods{p}
	for _, row := range rows {
		end := row.keptUntil
		if !row.actedAt.IsZero() {
			end = practice.Later(end, row.actedAt.Add(PutOffMost+Window))
		}
		chains = chains.Plus(practice.Period{From: row.Attempts[0].StartedAt, To: end.Add(ClaimLife)})
	}
	chain := chains[slices.IndexFunc(chains, func(c practice.Period) bool { return c.To.After(p.From) })]
	return practice.Period{From: earlier(chain.From, Window+ClaimLife), To: chain.To}
}
