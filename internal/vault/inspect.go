package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

// Why an event cannot be had.
var (
	ErrNoEvent = refusal.NotFound("no such event")
	ErrPruned  = refusal.Gone("Retention has pruned this event’s headers and body. What was read from it, and its call, are kept.").
			Titled("The bytes are gone")
)

// Backlog is the unfinished work.
type Backlog struct {
	Depth     int64 // both lanes, without the dead
	LiveDepth int64 // live events that have not failed
	// OldestAt is when the oldest of those arrived; zero if there is none.
	OldestAt time.Time
	Dead     int64 // without those set aside
	SetAside int64
	// Unresolved is the dead, and those that a replay has taken from them and is still trying.
	Unresolved int64
	// ParkedAt moves on whenever one more event joins those; zero if there are none.
	ParkedAt time.Time
}

// OldestAge is how long the oldest live event has waited for a worker.
func (b Backlog) OldestAge(now time.Time) time.Duration {
	if b.OldestAt.IsZero() {
		return 0
	}
	return max(now.Sub(b.OldestAt), 0)
}

// ReadBacklog measures the unfinished work.
func ReadBacklog(ctx context.Context, q postgres.Querier) (Backlog, error) {
	row, err := vaultdb.New(q).PendingMeasure(ctx)
	if err != nil {
		return Backlog{}, fmt.Errorf("measure the backlog: %w", err)
	}
	return Backlog(row), nil
}

// Count returns how many events the vault holds.
func Count(ctx context.Context, q postgres.Querier) (int64, error) {
	n, err := vaultdb.New(q).EventCount(ctx)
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

// States lists every state.
var States = []State{Pending, Done, Dead}

// Origins lists every origin.
var Origins = []Origin{Webhook, Poll, Sweep, Import}

// Entry describes an event without its body.
type Entry struct {
	ID         int64
	SourceID   int32
	Source     string
	Key        string
	Origin     Origin
	ReceivedAt time.Time
	Deliveries int32
	State      State
	Attempts   int32
	LastError  string
	SetAside   bool // it is dead, and an admin has given up on it
	Pruned     bool // retention has taken its head and body
}

// Listing picks a page of events, newest first. A zero field sets no bound.
type Listing struct {
	SourceID     int32 // with every other source that has had its name
	State        State
	Origin       Origin
	Since, Until time.Time // by receipt; Until itself is left out
	Among        []int64   // if not nil, only these few events
	BeforeID     int64     // the last id of the page before
	Limit        int32
}

// List returns one page, and whether more follow.
func List(ctx context.Context, q postgres.Querier, l Listing) (entries []Entry, more bool, err error) {
	l.BeforeID = cmp.Or(l.BeforeID, math.MaxInt64)
	ids := l.Among
	if ids == nil {
		if ids, err = l.find(ctx, q); err != nil {
			return nil, false, fmt.Errorf("list events: %w", err)
		}
	}
	if entries, err = describe(ctx, q, ids); err != nil {
		return nil, false, err
	}
	if l.Among != nil {
		sources, err := vaultdb.New(q).SourceNamesakes(ctx, l.SourceID)
		if err != nil {
			return nil, false, fmt.Errorf("read sources: %w", err)
		}
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return !l.takes(e, sources) })
	}
	if more = len(entries) > int(l.Limit); more {
		entries = entries[:l.Limit]
	}
	return entries, more, nil
}

func (l Listing) takes(e Entry, sources []int32) bool {
	return e.ID < l.BeforeID && (l.SourceID == 0 || slices.Contains(sources, e.SourceID)) && (l.State == "" || e.State == l.State) &&
		(l.Origin == "" || e.Origin == l.Origin) && !e.ReceivedAt.Before(l.Since) && e.ReceivedAt.Before(orForever(l.Until))
}

var lanesOf = map[State][]int16{Pending: {int16(Live), int16(Bulk)}, Dead: {int16(dead)}}

// find returns the page's ids, and one more if there is one.
func (l Listing) find(ctx context.Context, q postgres.Querier) ([]int64, error) {
	ranges, err := idRangesWithin(ctx, q, l.Since, l.Until)
	if err != nil {
		return nil, err
	}
	wanted := origins
	if l.Origin != "" {
		wanted = []string{string(l.Origin)}
	}
	var ids []int64
	for _, s := range slices.Backward(ranges) {
		upToID, room := min(s.UpToID, l.BeforeID-1), l.Limit+1-int32(len(ids))
		if upToID <= s.AfterID || room == 0 {
			continue
		}
		var found []int64
		if lanes, unfinished := lanesOf[l.State]; unfinished {
			found, err = vaultdb.New(q).EventUnfinishedIDs(ctx, vaultdb.EventUnfinishedIDsParams{
				Lanes: lanes, SourceID: l.SourceID, Origins: wanted, Since: l.Since, Until: orForever(l.Until),
				AfterID: s.AfterID, UpToID: upToID, MaxRows: room,
			})
		} else {
			found, err = vaultdb.New(q).EventIDs(ctx, vaultdb.EventIDsParams{
				DoneOnly: l.State == Done, SourceID: l.SourceID, Origins: wanted, Since: l.Since, Until: orForever(l.Until),
				AfterID: s.AfterID, UpToID: upToID, MaxRows: room,
			})
		}
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	return ids, nil
}

func describe(ctx context.Context, q postgres.Querier, ids []int64) ([]Entry, error) {
	rows, err := vaultdb.New(q).EventDescribe(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("describe events: %w", err)
	}
	var entries []Entry
	for _, row := range rows {
		entries = append(entries, Entry{
			ID: row.ID, SourceID: row.SourceID, Source: row.Source, Key: row.EventKey, Origin: Origin(row.Origin), ReceivedAt: row.ReceivedAt,
			Deliveries: row.Deliveries, State: State(row.State), Attempts: row.Attempts, LastError: row.LastError, Pruned: row.Pruned, SetAside: row.SetAside,
		})
	}
	return entries, nil
}

// Describe returns one event's entry.
func Describe(ctx context.Context, q postgres.Querier, id int64) (Entry, error) {
	entries, err := describe(ctx, q, []int64{id})
	if err != nil {
		return Entry{}, err
	}
	if len(entries) == 0 {
		return Entry{}, ErrNoEvent
	}
	return entries[0], nil
}

// NewestWebhook returns the last webhook that was stored for a source. Its ID is 0 if there
// is none, and it has no bytes if they have been pruned.
func NewestWebhook(ctx context.Context, q postgres.Querier, sourceID int32) (Event, error) {
	id, err := vaultdb.New(q).SourceNewestWebhook(ctx, sourceID)
	if err != nil {
		return Event{}, fmt.Errorf("find a source's newest webhook: %w", err)
	}
	if id == 0 {
		return Event{}, nil
	}
	event, err := Get(ctx, q, id)
	if !errors.Is(err, ErrPruned) {
		return event, err
	}
	entry, err := Describe(ctx, q, id)
	return Event{ID: id, SourceID: sourceID, Key: entry.Key, Origin: Webhook, ReceivedAt: entry.ReceivedAt}, err
}

// Get returns an event with its bytes as they were received.
func Get(ctx context.Context, q postgres.Querier, id int64) (Event, error) {
	row, err := vaultdb.New(q).EventGet(ctx, id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Event{}, ErrNoEvent
	case err != nil:
		return Event{}, fmt.Errorf("read event %d: %w", id, err)
	case len(row.Head) == 0:
		return Event{}, ErrPruned
	}
	return storedEvent(row.ID, row.SourceID, row.SourceName, row.EventKey, row.Origin, row.ReceivedAt, row.Head, row.Body), nil
}

// AdvanceCount adds the events that have settled to the stored count, so that Count has few left to read.
func AdvanceCount(ctx context.Context, q postgres.Querier) error {
	return vaultdb.New(q).EventCountMove(ctx)
}

// NewestID returns the highest id of any event, or 0.
func NewestID(ctx context.Context, q postgres.Querier) (int64, error) {
	return vaultdb.New(q).EventNewestID(ctx)
}
