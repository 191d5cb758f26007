package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
)

// Filter picks lines. A field left out picks them all.
type Filter struct {
	Actor, Action string
	Outcome       Outcome
	Words         string    // found anywhere in a line, ignoring case
	From, To      time.Time // To is not included
	BeforeID      int64
	// A line about any of these calls or events matches as one with the Words does.
	Calls  []uuid.UUID
	Events []int64
}

// mentions is a PostgreSQL pattern for the details that name the filter's calls and events.
func (f Filter) mentions() string {
	var calls, events []string
	for _, id := range f.Calls {
		calls = append(calls, id.String())
	}
	for _, id := range f.Events {
		events = append(events, strconv.FormatInt(id, 10))
	}
	if len(events) == 0 {
		return strings.Join(calls, "|")
	}
	return strings.Join(append(calls, `\mevents?[ /](\d+,? )*(`+strings.Join(events, "|")+`)\M`), "|")
}

// Search returns up to limit lines, newest first, and whether older ones match too.
func Search(ctx context.Context, q postgres.Querier, f Filter, limit int) (entries []Entry, more bool, err error) {
	if f.To.IsZero() {
		f.To = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)
	}
	rows, err := accessdb.New(q).AuditSearch(ctx, accessdb.AuditSearchParams{
		Actor: f.Actor, Action: f.Action, Outcome: string(f.Outcome), Words: f.Words, Mentions: f.mentions(),
		FromAt: f.From, ToAt: f.To, BeforeID: cmp.Or(f.BeforeID, math.MaxInt64), Most: int32(limit) + 1,
	})
	if err != nil {
		return nil, false, fmt.Errorf("search the audit log: %w", err)
	}
	for _, row := range rows[:min(len(rows), limit)] {
		entries = append(entries, Entry{
			ID: row.ID, At: row.At, Actor: row.Actor, Via: Via(row.Via), Address: row.Address,
			Action: row.Action, Detail: row.Detail, Outcome: Outcome(row.Outcome),
		})
	}
	return entries, len(rows) > limit, nil
}

// Names returns every actor and every action in the log, each in order.
func Names(ctx context.Context, q postgres.Querier) (actors, actions []string, err error) {
	if actors, err = accessdb.New(q).AuditActors(ctx); err == nil {
		actions, err = accessdb.New(q).AuditActions(ctx)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("list the audit log's people and actions: %w", err)
	}
	return actors, actions, nil
}

// SimulatedSinceRemoval reports whether the log shows calls simulated since they were last removed.
func SimulatedSinceRemoval(ctx context.Context, q postgres.Querier) (bool, error) {
	return accessdb.New(q).SimulatedSinceRemoval(ctx)
}
