package damage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/platformdb"
)

const (
	lostError = "Its bytes were on a damaged page of the database."
	idsAtOnce = 100_000
)

// lostEvents are the ids of the events that a repair gives up.
type lostEvents struct {
	whole []int64
	bytes []int64 // their rows stay, like those of pruned events
}

// keepEventWithoutBytes keeps the key and the time of an event whose head or body cannot be read.
func (w *rewriter) keepEventWithoutBytes(ctx context.Context, c *tableCopy, row string) error {
	values := strings.Split(c.columns, ", ")
	for column, value := range map[string]string{"head": "''", "body": "''", "last_error": "$1"} {
		values[slices.Index(values, column)] = value
	}
	var id int64
	err := w.tx.QueryRow(ctx, fmt.Sprintf("INSERT INTO kept (%s) SELECT %s FROM events WHERE %s RETURNING id", c.columns, strings.Join(values, ", "), row), lostError).Scan(&id)
	w.lostEvents.bytes = append(w.lostEvents.bytes, id)
	return err
}

// findLostEvents asks the old table for each id that was not kept. Most were
// never used, since a repeat takes an id too. The lost ones lead to a damaged page.
func (w *rewriter) findLostEvents(ctx context.Context, c *tableCopy, withoutBytes []string) (err error) {
	for _, row := range withoutBytes {
		if err := w.keepEventWithoutBytes(ctx, c, row); err != nil {
			return err
		}
	}
	if c.lostPages == 0 {
		return nil
	}
	var newest int64
	err = w.tx.QueryRow(ctx, "SELECT coalesce(pg_sequence_last_value(pg_get_serial_sequence('events', 'id')::regclass), 0)").Scan(&newest)
	if err == nil {
		_, err = w.tx.Exec(ctx, "CREATE INDEX ON kept (id)")
	}
	if err != nil {
		return err
	}
	w.lostEvents.whole, err = Bisect(1, newest, idsAtOnce, func(first, last int64) error {
		_, err := try(ctx, w.tx, fmt.Sprintf(`SELECT sum(deliveries) FROM events WHERE id = ANY (ARRAY(
			SELECT generate_series(%d::bigint, %d) EXCEPT SELECT id FROM kept WHERE id BETWEEN %[1]d AND %[2]d))`, first, last))
		return err
	})
	return err
}

// accountForLostEvents records their period as a gap, and leaves the vault consistent without them.
func (w *rewriter) accountForLostEvents(ctx context.Context) error {
	lost := slices.Concat(w.lostEvents.whole, w.lostEvents.bytes)
	if len(lost) == 0 {
		return nil
	}
	if err := w.recordGaps(ctx, lost); err != nil {
		return err
	}
	var unread, calls int64
	err := w.tx.QueryRow(ctx, `WITH unread AS (DELETE FROM pending WHERE event_id = ANY ($1) RETURNING was_done)
		SELECT (SELECT count(*) FROM unread WHERE NOT was_done), (SELECT count(DISTINCT call_id) FROM facts WHERE event_id = ANY ($1))`, lost).Scan(&unread, &calls)
	if err != nil {
		return err
	}
	if calls > 0 {
		w.note("What they said about %s is kept, so those figures have not changed.", count(calls, "call"))
	}
	if unread > 0 {
		w.note(`%s had not been read yet. Fetch their calls with "callvault reconcile", or import the provider's call log.`, count(unread, "event"))
	}
	// Facts are reached through their event, as by an erasure, so each such event keeps a row like a pruned one's.
	_, err = w.tx.Exec(ctx, `
		INSERT INTO events (id, received_at, source_id, deliveries, event_key, origin, last_error, head, body) OVERRIDING SYSTEM VALUE
		SELECT DISTINCT ON (f.event_id) f.event_id, coalesce(before.received_at, c.started_at), c.source_id, 1, 'lost:' || f.event_id,
		       coalesce(before.origin, 'webhook'), $2, '', ''
		FROM facts f JOIN calls c ON c.id = f.call_id LEFT JOIN LATERAL (
			SELECT received_at, origin FROM events e WHERE e.source_id = c.source_id AND e.id < f.event_id ORDER BY e.id DESC LIMIT 1
		) before ON true
		WHERE f.event_id = ANY ($1)`, w.lostEvents.whole, lostError)
	if err == nil {
		_, err = w.tx.Exec(ctx, "UPDATE event_count SET up_to_id = 0, events = 0, next_id = 0; DELETE FROM event_spans")
	}
	return err
}

// recordGaps goes by the events on either side of each run of lost ones, whose own times are lost with them.
func (w *rewriter) recordGaps(ctx context.Context, lost []int64) error {
	rows, _ := w.tx.Query(ctx, `
		SELECT least(before, after), greatest(before, after) + interval '1 second', count(*) FROM (
			SELECT coalesce((SELECT received_at FROM events e WHERE e.id <= lost.id ORDER BY e.id DESC LIMIT 1),
			                (SELECT min(created_at) FROM sources)) AS before,
			       coalesce((SELECT received_at FROM events e WHERE e.id >= lost.id ORDER BY e.id LIMIT 1), $2) AS after
			FROM unnest($1::bigint[]) lost(id)
		) bounds GROUP BY 1, 2 ORDER BY 1`, lost, w.options.Now)
	type gap struct {
		From, To time.Time
		Events   int64
	}
	gaps, err := pgx.CollectRows(rows, pgx.RowToStructByPos[gap])
	if err != nil {
		return err
	}
	for _, g := range gaps {
		if err := platformdb.New(w.tx).DamageGapAdd(ctx, platformdb.DamageGapAddParams{FromAt: g.From, ToAt: g.To}); err != nil {
			return err
		}
		w.note("Lost %s received between %s and %s. That time is recorded as a gap.", count(g.Events, "raw event"), g.From.UTC().Format(time.RFC3339), g.To.UTC().Format(time.RFC3339))
	}
	return nil
}
