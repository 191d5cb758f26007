package backup

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"callvault/internal/platform/damage"
	"callvault/internal/platform/postgres"
)

// This file reads a database of any release and writes one of any earlier release,
// so it names only those columns of sources, events and pending that the first had.

// saveNewer puts aside the sources, and the events that the backup lacks or has fewer deliveries of.
// Imported rows are left: they belong to an import, which can be run again.
func (r *restorer) saveNewer(ctx context.Context) error {
	_, err := r.tx.Exec(ctx, `
		CREATE TEMPORARY TABLE backed_up (id bigint PRIMARY KEY, received_at timestamptz, source_id integer, deliveries integer) ON COMMIT DROP;
		CREATE TEMPORARY TABLE kept_sources ON COMMIT DROP AS
		SELECT id, name, provider, sealed, created_at, removed_at, `+changedAt("now()")+` AS changed_at, NULL::integer AS new_id
		FROM sources s WHERE provider <> 'import';
		CREATE TEMPORARY TABLE kept_events ON COMMIT DROP AS
		SELECT id, received_at, source_id, deliveries, event_key, origin, head, body FROM events WITH NO DATA`)
	if err != nil {
		return err
	}
	if err := r.listBackedUp(ctx); err != nil {
		return err
	}
	if err := r.saveEventsByID(ctx); err != nil || r.Unreadable == 0 {
		return err
	}
	// It may be the index of ids that is damaged, and not the events.
	if _, err := r.tx.Exec(ctx, "CREATE INDEX ON kept_events (id)"); err != nil {
		return err
	}
	found, err := damage.ReadPast(ctx, r.tx, "events", saveMissingEvents+" AND NOT EXISTS (SELECT FROM kept_events c WHERE c.id = e.id)")
	r.Unreadable = max(r.Unreadable-found, 0)
	return err
}

const saveMissingEvents = `INSERT INTO kept_events
	SELECT e.id, e.received_at, e.source_id, e.deliveries, e.event_key, e.origin, e.head, e.body FROM events e
	WHERE e.origin <> 'import' AND octet_length(e.head) > 0 AND NOT EXISTS (
		SELECT FROM backed_up b WHERE b.id = e.id AND b.received_at = e.received_at AND b.deliveries >= e.deliveries)`

// changedAt reads that column of source s, which the first release lacks.
func changedAt(otherwise string) string {
	return "coalesce((to_jsonb(s) ->> 'changed_at')::timestamptz, " + otherwise + ")"
}

// listBackedUp loads the first columns of the backup's events, so that years of bodies need not be put aside.
func (r *restorer) listBackedUp(ctx context.Context) error {
	entry, err := r.archive.Open("events.copy")
	if err != nil {
		return err
	}
	defer func() { _ = entry.Close() }()
	from, to := io.Pipe()
	var cutting errgroup.Group
	cutting.Go(func() error { return to.CloseWithError(cutColumns(to, entry, 4)) })
	_, err = r.tx.Conn().PgConn().CopyFrom(ctx, from, "COPY backed_up FROM STDIN")
	if err := errors.Join(err, from.Close(), cutting.Wait()); err != nil {
		return err
	}
	_, err = r.tx.Exec(ctx, "ANALYZE backed_up")
	return err
}

// cutColumns copies the first n columns of COPY's text, in which a tab or a line's end is always a separator.
func cutColumns(to io.Writer, from io.Reader, n int) error {
	lines, out := bufio.NewReader(from), bufio.NewWriter(to)
	for {
		line, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		columns := bytes.SplitN(line, []byte("\t"), n+1)
		_, _ = out.Write(append(bytes.Join(columns[:min(n, len(columns))], []byte("\t")), '\n')) // Flush reports it.
		for more && err == nil {
			_, more, err = lines.ReadLine()
		}
		if err != nil {
			return err
		}
	}
}

// saveEventsByID leaves out only the events on damaged pages, and counts those that the backup lacks too.
func (r *restorer) saveEventsByID(ctx context.Context) error {
	newest := r.lastIDs["events"]["id"]
	damaged, err := damage.Bisect(1, newest, newest, func(first, last int64) error {
		err := pgx.BeginFunc(ctx, r.tx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, saveMissingEvents+" AND e.id BETWEEN $1 AND $2", first, last)
			return err
		})
		if err != nil {
			// A scan of the whole table would meet the damage every time. If this fails, so does the next statement.
			_, _ = r.tx.Exec(ctx, "SET LOCAL enable_seqscan = off")
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.tx.QueryRow(ctx, "SELECT count(*) FROM unnest($1::bigint[]) d(id) LEFT JOIN backed_up b USING (id) WHERE b.id IS NULL", damaged).Scan(&r.Unreadable)
}

// mergeNewer adds what was put aside to the restored rows. The events wait for the workers as if they had just come.
func (r *restorer) mergeNewer(ctx context.Context) error {
	if _, err := r.tx.Exec(ctx, "SET LOCAL enable_seqscan = DEFAULT; ANALYZE kept_events;"+mergeSources+countRepeats); err != nil {
		return err
	}
	if r.schema() >= postgres.InstallationSchema {
		// Or the copy in a folder that has been out of use could pass for newer.
		_, err := r.tx.Exec(ctx, `UPDATE sources s SET changed_at = c.changed_at FROM kept_sources c
			WHERE s.id = c.new_id AND s.created_at = c.created_at AND s.changed_at < c.changed_at`)
		if err != nil {
			return err
		}
	}
	tag, err := r.tx.Exec(ctx, mergeEvents)
	r.Kept = tag.RowsAffected()
	return err
}

// A source is known by its name and the time of its making. One that the backup lacks joins
// the backup's source of that address, or else comes back, under its old number if that is free.
// source.Registry.CatchUp has the same rule for the data folder's copy, but needs this release's schema and the key.
var mergeSources = `
	UPDATE sources s SET sealed = CASE WHEN c.removed_at IS NULL THEN coalesce(c.sealed, s.sealed) END, removed_at = c.removed_at
	FROM kept_sources c
	WHERE c.name = s.name AND c.created_at = s.created_at AND s.removed_at IS NULL AND c.changed_at >= ` + changedAt("'epoch'") + `;

	UPDATE kept_sources c SET new_id = (
		SELECT s.id FROM sources s
		WHERE s.name = c.name AND s.provider = c.provider AND (s.created_at = c.created_at OR s.removed_at IS NULL AND c.removed_at IS NULL)
		ORDER BY s.created_at = c.created_at DESC, s.id = c.id DESC LIMIT 1);

	WITH numbered AS (
		UPDATE kept_sources c
		SET new_id = CASE WHEN EXISTS (SELECT FROM sources s WHERE s.id = c.id) THEN nextval(pg_get_serial_sequence('sources', 'id')) ELSE c.id END,
		    removed_at = coalesce(c.removed_at, (SELECT now() FROM sources s WHERE s.name = c.name AND s.removed_at IS NULL))
		WHERE c.new_id IS NULL RETURNING c.*
	)
	INSERT INTO sources (id, name, provider, sealed, created_at, removed_at) OVERRIDING SYSTEM VALUE
	SELECT new_id, name, provider, CASE WHEN removed_at IS NULL THEN sealed END, created_at, removed_at FROM numbered;

	UPDATE kept_events e SET source_id = c.new_id FROM kept_sources c WHERE c.id = e.source_id AND c.new_id <> c.id;`

// An event that both have was either first received by both, or came again to a database that did not know of it.
const countRepeats = `
	WITH known AS (
		DELETE FROM kept_events c USING events e
		WHERE e.id = c.id AND e.received_at = c.received_at AND e.source_id = c.source_id RETURNING e.id, c.deliveries
	)
	UPDATE events e SET deliveries = greatest(e.deliveries, k.deliveries) FROM known k WHERE e.id = k.id;

	UPDATE events e SET deliveries = CASE WHEN e.received_at = c.received_at THEN greatest(e.deliveries, c.deliveries) ELSE e.deliveries + c.deliveries END
	FROM kept_events c WHERE e.source_id = c.source_id AND e.event_key = c.event_key AND c.origin = 'webhook'`

// Webhooks take the live lane, so the banner stays up until the board has caught up with them.
const mergeEvents = `
	WITH held AS (
		INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
		SELECT received_at, source_id, deliveries, event_key, origin, head, body FROM kept_events ORDER BY id
		ON CONFLICT (source_id, event_key) DO NOTHING
		RETURNING id, received_at, origin, octet_length(body) AS size
	)
	INSERT INTO pending (event_id, lane, queued_at, ready_at, size)
	SELECT id, CASE WHEN origin IN ('webhook', 'poll') THEN 0 ELSE 1 END, received_at, 'epoch', size FROM held`
