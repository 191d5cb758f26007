package callback

// This file fetches histories for the fold, a batch of callers at a time.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call/phone"
	"callvault/internal/ingest/privacy"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// callersPerBatch bounds the memory of a read, whatever the length of the list.
const callersPerBatch = 2000

// A provider's clock may be ahead of ours, so the list has no upper bound.
var allTime = practice.Period{To: time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC)}

func within(p practice.Period, t time.Time) bool { return !t.Before(p.From) && t.Before(p.To) }

// earlier goes back from t, but not past the start of time.
func earlier(t time.Time, by time.Duration) time.Time {
	return practice.Later(t, allTime.From.Add(by)).Add(-by)
}

// caller names a history: a number, or the one call of someone who withheld theirs.
type caller struct {
	number   string
	withheld uuid.UUID
}

func callerOf(number string, callID uuid.UUID) caller {
	if number == "" {
		return caller{withheld: callID}
	}
	return caller{number: number}
}

// callers is a set of them.
type callers map[caller]struct{}

func (set callers) add(number string, callID uuid.UUID) { set[callerOf(number, callID)] = struct{}{} }

// sitePeriods is a period for each of some sites.
type sitePeriods map[int32]practice.Period

func (periods sitePeriods) columns() (siteIDs []int32, froms, tos []time.Time) {
	for id, p := range periods {
		siteIDs, froms, tos = append(siteIDs, id), append(froms, p.From), append(tos, p.To)
	}
	return siteIDs, froms, tos
}

// span covers them all. There is at least one.
func (periods sitePeriods) span() practice.Period {
	_, froms, tos := periods.columns()
	return practice.Period{From: slices.MinFunc(froms, time.Time.Compare), To: slices.MaxFunc(tos, time.Time.Compare)}
}

// reader folds rows as of one moment.
type reader struct {
	q   postgres.Querier
	now time.Time
}

func (s *Service) reader() reader { return reader{q: s.pool, now: s.now()} }

// rowsAround visits every row that had an attempt or was put back in these periods, with their
// callers' other rows of about that time.
func (r reader) rowsAround(ctx context.Context, periods sitePeriods, visit func(Row)) (err error) {
	if len(periods) == 0 {
		return nil
	}
	wanted := insightdb.CallbackCandidatesParams{Earliest: periods.span().From, EarliestPutOff: earlier(periods.span().From, PutOffMost)}
	wanted.SiteIds, wanted.Froms, wanted.Tos = periods.columns()
	if wanted.LastSeenWaiting, err = r.lastSeenWaiting(ctx, periods); err != nil {
		return err
	}
	found, err := insightdb.New(r.q).CallbackCandidates(ctx, wanted)
	if err != nil {
		return fmt.Errorf("find the callers who did not get through: %w", err)
	}
	set := callers{}
	for _, c := range found {
		set.add(c.FromNumber, c.ID)
	}
	return r.rowsOf(ctx, set, periods.span(), visit)
}

// rowsOf visits the rows of some callers, of which those that touch the period are exact.
//
// A Window with no attempt or action in it ends any row. So it reads a Window more on
// each side, and goes through a caller's whole history only if something lies there.
func (r reader) rowsOf(ctx context.Context, set callers, period practice.Period, visit func(Row)) error {
	for batch := range slices.Chunk(slices.Collect(maps.Keys(set)), callersPerBatch) {
		margin := Window + ClaimLife
		histories, err := r.histories(ctx, batch, practice.Period{From: earlier(period.From, margin), To: period.To.Add(margin)})
		if err != nil {
			return err
		}
		var longer []caller
		for who, h := range histories {
			if h.reachesBeyond(period) {
				longer = append(longer, who)
			}
		}
		whole, err := r.histories(ctx, longer, allTime)
		if err != nil {
			return err
		}
		maps.Copy(histories, whole)
		for _, h := range histories {
			for _, row := range h.fold(r.now) {
				visit(row)
			}
		}
	}
	return nil
}

func (h history) reachesBeyond(p practice.Period) bool {
	return slices.ContainsFunc(h.calls, func(c *phoneCall) bool { return c.leavesOwed() && !within(p, c.StartedAt) }) ||
		slices.ContainsFunc(h.actions, func(a insightdb.CallbackAction) bool {
			// Putting a row off counts as an action at the time of its return.
			last := practice.Later(a.DoneAt, noteOf(a, "").PutOffUntil)
			inMargin := !last.Before(p.From.Add(-Window - ClaimLife))
			return inMargin && a.OwedSince.Before(p.To) && (a.OwedSince.Before(p.From) || !last.Before(p.To))
		})
}

func (r reader) histories(ctx context.Context, of []caller, period practice.Period) (map[caller]*history, error) {
	if len(of) == 0 {
		return nil, nil
	}
	histories := make(map[caller]*history, len(of))
	wanted := insightdb.CallbackCallsParams{FromAt: period.From, ToAt: period.To}
	for _, who := range of {
		if histories[who] = (&history{number: who.number}); who.number == "" {
			wanted.Withheld = append(wanted.Withheld, who.withheld)
		} else {
			wanted.Numbers = append(wanted.Numbers, who.number)
		}
	}
	calls, err := r.calls(ctx, wanted)
	if err != nil {
		return nil, err
	}
	// A row shows the notes of NoteLife, which may be from before the period.
	about := insightdb.CallbackActionsParams{Numbers: wanted.Numbers, Since: earlier(period.From, PutOffMost)}
	if oldest := r.now.Add(-NoteLife); oldest.Before(about.Since) {
		about.Since = oldest
	}
	historyOf := make(map[uuid.UUID]*history, len(calls))
	for i := range calls {
		c := &calls[i]
		h := histories[callerOf(c.party(), c.ID)]
		if h == nil {
			continue // Its number has just changed.
		}
		if h.calls = append(h.calls, c); c.inbound() {
			historyOf[c.ID], about.CallIds = h, append(about.CallIds, c.ID)
		}
	}
	actions, err := insightdb.New(r.q).CallbackActions(ctx, about)
	if err != nil {
		return nil, fmt.Errorf("read what was done about call-backs: %w", err)
	}
	for _, a := range actions {
		if h := cmp.Or(historyOf[a.CallID], histories[caller{number: a.Number}]); h != nil {
			h.actions = append(h.actions, a)
		}
	}
	if !slices.ContainsFunc(wanted.Numbers, phone.IsAlias) {
		return histories, nil
	}
	erasures, err := privacy.ErasedAt(ctx, r.q)
	if err != nil {
		return nil, err
	}
	for alias, at := range erasures {
		if h := histories[caller{number: alias}]; h != nil {
			h.erasedAt = at
		}
	}
	return histories, nil
}

func (r reader) calls(ctx context.Context, wanted insightdb.CallbackCallsParams) ([]phoneCall, error) {
	rows, err := insightdb.New(r.q).CallbackCalls(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("read the calls behind call-backs: %w", err)
	}
	calls := make([]phoneCall, len(rows))
	for i, row := range rows {
		calls[i].CallbackCallsRow = row
	}
	return calls, r.markLastSeenWaiting(ctx, calls)
}
