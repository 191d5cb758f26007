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

// Check matches the rows of one period in which calls have changed, and queues the rows that
// must leave or come back. It reports whether there was such a period. q must be a transaction.
func Check(ctx context.Context, q postgres.Querier, d *practice.Directory) (worked bool, err error) {
	if err := ingestdb.New(q).OverlapLock(ctx); err != nil {
		return false, fmt.Errorf("wait to match imported rows: %w", err)
	}
	periods, err := ingestdb.New(q).OverlapChecksTake(ctx)
	if err == nil && len(periods) > 0 {
		err = checkPeriod(ctx, q, d, periods[0])
	}
	if err != nil {
		return false, fmt.Errorf("match imported rows with providers' calls: %w", err)
	}
	return len(periods) > 0, nil
}

func checkPeriod(ctx context.Context, q postgres.Querier, d *practice.Directory, start time.Time) error {
	rows, told, err := readCalls(ctx, q, d, start)
	if err != nil {
		return err
	}
	leftOut, err := ingestdb.New(q).OverlapLeftOut(ctx, ingestdb.OverlapLeftOutParams{FromAt: start.Add(-margin), ToAt: start.Add(period + margin)})
	if err != nil || len(told) == 0 && len(leftOut) == 0 {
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
	matched := match(rows, told)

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

// LeaveOutNew leaves out, before they are ever written, the new rows of one period that providers
// have told of already, and returns their ids. rows are all that a file has in the period.
// Rows of other files and periods are not weighed, so the Check that follows has the last word.
func LeaveOutNew(ctx context.Context, q postgres.Querier, d *practice.Directory, rows []call.Call, isNew func(uuid.UUID) bool) ([]uuid.UUID, error) {
	start := PeriodOf(rows[0].StartedAt)
	_, told, err := readCalls(ctx, q, d, start)
	if err != nil || len(told) == 0 {
		return nil, err
	}
	matched := match(rows, told)
	return leaveOut(ctx, q, rows, start, func(id uuid.UUID) bool { return matched[id] && isNew(id) })
}

func leaveOut(ctx context.Context, q postgres.Querier, rows []call.Call, start time.Time, chosen func(uuid.UUID) bool) ([]uuid.UUID, error) {
	var p ingestdb.OverlapLeaveOutParams
	for _, row := range rows {
		if chosen(row.ID) && PeriodOf(row.StartedAt).Equal(start) {
			p.CallIds, p.StartedAts = append(p.CallIds, row.ID), append(p.StartedAts, row.StartedAt)
		}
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
	for _, f := range found {
		c := call.Call{
			ID: f.ID, SiteID: f.SiteID, StartedAt: f.StartedAt, Direction: call.Direction(f.Direction),
			Outcome: call.Outcome(f.Outcome), From: f.FromNumber, To: f.ToNumber,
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
			c.ID = id
			rows = append(rows, c)
		}
	}
	return rows, nil
}
