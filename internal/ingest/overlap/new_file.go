package overlap

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// NewFile compares a file that is being stored with the calls that are held, a period at a time.
type NewFile struct {
	Q         postgres.Querier
	Directory *practice.Directory

	// Of the pairs that its rows could make with other files' rows, some are made, and some only look alike.
	possible, paired, doubtful int
}

// Repeats is the new rows of a period that are calls which we hold.
type Repeats struct{ OfProviders, OfFiles map[uuid.UUID]bool }

// HasCalls reports whether anything is held in or around a period, for its rows to be compared with.
func (f *NewFile) HasCalls(ctx context.Context, start time.Time) (bool, error) {
	return HasCalls(ctx, f.Q, f.Directory, start.Add(-margin), start.Add(period+margin))
}

// HasCalls reports whether any call began between two times.
func HasCalls(ctx context.Context, q postgres.Querier, d *practice.Directory, from, to time.Time) (bool, error) {
	return ingestdb.New(q).OverlapAnyCall(ctx, ingestdb.OverlapAnyCallParams{SiteIds: d.AllIDs(), FromAt: from, ToAt: to})
}

// LeaveOut leaves out, before they are ever written, the new rows of one period that are held already. rows are all that
// the file has in the period. Other periods, and which of two files tells more, are not weighed, so the Check that follows has the last word.
func (f *NewFile) LeaveOut(ctx context.Context, start time.Time, rows []call.Call, isNew map[uuid.UUID]bool) (Repeats, error) {
	others, told, err := readCalls(ctx, f.Q, f.Directory, start)
	if err != nil {
		return Repeats{}, err
	}
	own := make(map[uuid.UUID]bool, len(rows))
	for _, row := range rows {
		own[row.ID] = true
	}
	others = slices.DeleteFunc(others, func(c call.Call) bool { return own[c.ID] })
	found := Repeats{OfProviders: match(rows, told)}

	fresh := slices.DeleteFunc(slices.Clone(rows), func(c call.Call) bool { return found.OfProviders[c.ID] || !isNew[c.ID] })
	m := newMatcher(fresh, others)
	f.doubtful += m.pairLogs(bothProviders)
	f.possible, f.paired, found.OfFiles = f.possible+min(len(fresh), len(others)), f.paired+len(m.rowOf), m.matched

	_, err = leaveOut(ctx, f.Q, rows, start, func(id uuid.UUID) bool { return isNew[id] && (found.OfProviders[id] || found.OfFiles[id]) })
	return found, err
}

// Doubtful is how many rows look like another file's calls without proving to be them. It is zero if chance or redials could explain them.
func (f *NewFile) Doubtful() int {
	const least, smallestShare = 3, 20
	if f.doubtful < least || 2*f.doubtful <= f.possible-f.paired || smallestShare*f.doubtful <= f.possible {
		return 0
	}
	return f.doubtful
}
