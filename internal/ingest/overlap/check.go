package overlap

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Rows are matched a period at a time, together with those in a margin around it. In SQL,
// overlap_period has the first length too, and CallsWrite, which asks for the checks, the second.
const (
	period = 4 * time.Hour
	margin = 30 * time.Minute
)

// PeriodOf is the start of the period in which a row that began at t is matched.
func PeriodOf(t time.Time) time.Time { return t.UTC().Truncate(period) }

// Check matches the rows of some periods in which calls have changed, and queues the rows that
// must leave or come back. It reports whether there was such a period. q must be a transaction.
func Check(ctx context.Context, q postgres.Querier, d *practice.Directory) (worked bool, err error) {
	const mostPeriods, enoughCalls = 50, 2000 // in one transaction
	if err := ingestdb.New(q).OverlapLock(ctx); err != nil {
		return false, fmt.Errorf("wait to match imported rows: %w", err)
	}
	// It waits while bulk events do, since each batch of them would ask for the same periods again. RefoldsLeft agrees.
	// The question passes every event finished since the last vacuum, so it is not asked for each period.
	if busy, err := ingestdb.New(q).PendingBulkUntried(ctx); err != nil {
		return false, fmt.Errorf("look for unfinished work: %w", err)
	} else if busy {
		return false, nil
	}
	for n, calls := 0, 0; n < mostPeriods && calls < enoughCalls; n++ {
		periods, err := ingestdb.New(q).OverlapChecksTake(ctx)
		if err != nil {
			return false, fmt.Errorf("take a period to match imported rows in: %w", err)
		}
		if len(periods) == 0 {
			return n > 0, nil
		}
		rows, told, err := readCalls(ctx, q, d, periods[0])
		if calls += len(rows) + len(told); err == nil {
			err = checkPeriod(ctx, q, d, periods[0], rows, told)
		}
		if err != nil {
			return false, fmt.Errorf("match imported rows with other calls: %w", err)
		}
	}
	return true, nil
}

func checkPeriod(ctx context.Context, q postgres.Querier, d *practice.Directory, start time.Time, rows, told []call.Call) error {
	leftOut, err := ingestdb.New(q).OverlapLeftOut(ctx, ingestdb.OverlapLeftOutParams{FromAt: start.Add(-margin), ToAt: start.Add(period + margin)})
	if err != nil || len(leftOut) == 0 && (len(rows) == 0 || len(told) == 0 && !mayRepeat(rows)) {
		return err
	}
	ids, wasLeftOut := make([]uuid.UUID, len(leftOut)), make(map[uuid.UUID]bool, len(leftOut))
	for i, row := range leftOut {
		ids[i], wasLeftOut[row.CallID] = row.CallID, true
	}
	folded, err := foldRows(ctx, q, d, ids)
	if err != nil {
		return err
	}
	// One that was just left out is among the calls until a worker gets to it.
	rows = append(slices.DeleteFunc(rows, func(c call.Call) bool { return wasLeftOut[c.ID] }), folded...)
	matched, err := repeatsAmong(ctx, q, rows, told)
	if err != nil {
		return err
	}

	var back []uuid.UUID
	for _, row := range leftOut {
		if !matched[row.CallID] && PeriodOf(row.StartedAt).Equal(start) {
			back = append(back, row.CallID)
		}
	}
	if err := ingestdb.New(q).OverlapPutBack(ctx, back); err != nil {
		return err
	}
	gone, err := leaveOut(ctx, q, rows, start, func(id uuid.UUID) bool { return matched[id] && !wasLeftOut[id] })
	if err != nil {
		return err
	}
	return ingestdb.New(q).RefoldsAdd(ctx, append(back, gone...))
}

// repeatsAmong returns the rows that a provider's call, or another file's row, stands for.
func repeatsAmong(ctx context.Context, q postgres.Querier, rows, told []call.Call) (map[uuid.UUID]bool, error) {
	if !mayRepeat(rows) {
		return match(rows, told), nil
	}
	ids, repeats := make([]uuid.UUID, len(rows)), make(map[uuid.UUID]bool, len(rows))
	for i, row := range rows {
		ids[i], repeats[row.ID] = row.ID, true
	}
	brought, err := ingestdb.New(q).OverlapFiles(ctx, ids)
	if err != nil {
		return nil, err
	}
	files := make(map[uuid.UUID][]int64, len(rows))
	for _, b := range brought {
		files[b.CallID] = append(files[b.CallID], b.ImportID)
	}
	kept := oneOfEach(rows, files)
	matched := match(kept, told)
	for _, row := range kept {
		repeats[row.ID] = matched[row.ID]
	}
	return repeats, nil
}

func leaveOut(ctx context.Context, q postgres.Querier, rows []call.Call, start time.Time, chosen func(uuid.UUID) bool) ([]uuid.UUID, error) {
	var p ingestdb.OverlapLeaveOutParams
	for _, row := range rows {
		if chosen(row.ID) && PeriodOf(row.StartedAt).Equal(start) {
			p.CallIds, p.StartedAts = append(p.CallIds, row.ID), append(p.StartedAts, row.StartedAt)
		}
	}
	if len(p.CallIds) == 0 {
		return nil, nil
	}
	return p.CallIds, ingestdb.New(q).OverlapLeaveOut(ctx, p)
}

// readCalls returns the rows that are among the calls in and around a period, and the providers' calls there.
func readCalls(ctx context.Context, q postgres.Querier, d *practice.Directory, start time.Time) (rows, told []call.Call, err error) {
	return readBetween(ctx, q, d, start.Add(-margin), start.Add(period+margin))
}

func readBetween(ctx context.Context, q postgres.Querier, d *practice.Directory, from, to time.Time) (rows, told []call.Call, err error) {
	ask := ingestdb.OverlapCallsParams{FromAt: from, ToAt: to}
	ask.SiteIds = d.AllIDs()
	found, err := ingestdb.New(q).OverlapCalls(ctx, ask)
	rows = make([]call.Call, 0, len(found))
	for _, f := range found {
		c := call.Call{
			ID: f.ID, SiteID: f.SiteID, FormerSiteID: f.FormerSiteID, StartedAt: f.StartedAt, Direction: call.Direction(f.Direction),
			Outcome: call.Outcome(f.Outcome), From: f.FromNumber, To: f.ToNumber, ProviderCallID: f.ProviderCallID, Agent: f.Agent,
			EndedAt: postgres.OrZero(f.EndedAt), WaitS: f.WaitS, TalkS: f.TalkS, TotalS: f.TotalS,
		}
		if f.IsRow {
			rows = append(rows, c)
		} else {
			told = append(told, c)
		}
	}
	return rows, told, err
}

// foldRows gives the calls that some rows would be. One that was undone gives none.
func foldRows(ctx context.Context, q postgres.Querier, d *practice.Directory, ids []uuid.UUID) (rows []call.Call, err error) {
	facts, err := callstore.ReadableFacts(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	for id, all := range facts {
		if c, ok := call.Fold(all, d); ok {
			c.ID, c.FormerSiteID = id, d.FormerSite(c)
			rows = append(rows, c)
		}
	}
	return rows, nil
}
