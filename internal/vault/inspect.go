package vault

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/store"
)

// ErrNoEvent means that the vault has no event with that id.
var ErrNoEvent = errors.New("no such event")

// Backlog is the unfinished work.
type Backlog struct {
	Depth     int64 // both lanes, without the dead
	LiveDepth int64 // live events that have not failed
	// OldestAt is when the oldest of those arrived; zero if there is none.
	OldestAt time.Time
	Dead     int64
}

// OldestAge is how long the oldest live event has waited for a worker.
func (b Backlog) OldestAge(now time.Time) time.Duration {
	if b.OldestAt.IsZero() {
		return 0
	}
	return max(now.Sub(b.OldestAt), 0)
}

// ReadBacklog measures the unfinished work.
func ReadBacklog(ctx context.Context, q *store.Queries) (Backlog, error) {
	row, err := q.PendingMeasure(ctx)
	if err != nil {
		return Backlog{}, fmt.Errorf("measure the backlog: %w", err)
	}
	return Backlog(row), nil
}

// Count returns how many events the vault holds.
func Count(ctx context.Context, q *store.Queries) (int64, error) {
	n, err := q.EventCount(ctx)
	if err != nil {
		return 0, fmt.Errorf("count events: %w", err)
	}
	return n, nil
}

// State says how far an event has come.
type State string

// The states of an event.
const (
	Pending State = "pending"
	Done    State = "done"
	Dead    State = "dead"
)

// Entry describes an event without its body.
type Entry struct {
	ID         int64
	Source     string
	Key        string
	Origin     Origin
	ReceivedAt time.Time
	Deliveries int32
	State      State
	Attempts   int32
	LastError  string
}

// Listing picks a page of events, newest first.
type Listing struct {
	SourceID int32 // 0 for every source
	DeadOnly bool
	BeforeID int64 // the last id of the page before; 0 for the first page
	Limit    int32
}

// List returns one page, and whether more follow.
func List(ctx context.Context, q *store.Queries, l Listing) (entries []Entry, more bool, err error) {
	if l.BeforeID == 0 {
		l.BeforeID = math.MaxInt64
	}
	var ids []int64
	if l.DeadOnly {
		ids, err = q.EventDeadIDs(ctx, store.EventDeadIDsParams{SourceID: l.SourceID, BeforeID: l.BeforeID, MaxRows: l.Limit + 1})
	} else {
		ids, err = q.EventIDs(ctx, store.EventIDsParams{SourceID: l.SourceID, Origins: origins, BeforeID: l.BeforeID, MaxRows: l.Limit + 1})
	}
	if err != nil {
		return nil, false, fmt.Errorf("list events: %w", err)
	}
	if more = len(ids) > int(l.Limit); more {
		ids = ids[:l.Limit]
	}
	rows, err := q.EventDescribe(ctx, ids)
	if err != nil {
		return nil, false, fmt.Errorf("list events: %w", err)
	}
	for _, row := range rows {
		entries = append(entries, Entry{
			ID: row.ID, Source: row.Source, Key: row.EventKey, Origin: Origin(row.Origin), ReceivedAt: row.ReceivedAt,
			Deliveries: row.Deliveries, State: State(row.State), Attempts: row.Attempts, LastError: row.LastError,
		})
	}
	return entries, more, nil
}

// Get returns an event with its bytes as they were received.
func Get(ctx context.Context, q *store.Queries, id int64) (Event, error) {
	row, err := q.EventGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Event{}, ErrNoEvent
	}
	if err != nil {
		return Event{}, fmt.Errorf("read event %d: %w", id, err)
	}
	return Event{
		Delivery: deliveryFrom(row.Head, row.Body), ID: row.ID, SourceID: row.SourceID,
		Key: row.EventKey, Origin: Origin(row.Origin), ReceivedAt: row.ReceivedAt,
	}, nil
}
