-- name: RetentionGet :one
SELECT r.days, coalesce((SELECT min(e.received_at) FROM events e WHERE octet_length(e.head) > 0), '0001-01-01Z')::timestamptz AS oldest_at
FROM retention r;

-- name: RetentionSet :exec
UPDATE retention SET days = @days;

-- Returns the last event that was old enough. The limit stands alone, or the planner
-- sorts all that are due for each batch. It reads the setting itself, so that raising
-- it stops a run at once, and skips locked rows, so that it cannot deadlock with repeats.
-- name: EventPrune :one
WITH oldest AS MATERIALIZED (
    SELECT e.id, e.received_at FROM events e
    WHERE octet_length(e.head) > 0 AND (e.received_at, e.id) > (sqlc.arg(after_at)::timestamptz, sqlc.arg(after_id)::bigint)
    ORDER BY e.received_at, e.id LIMIT @max_rows::int
), due AS MATERIALIZED (
    SELECT o.id, o.received_at FROM oldest o, retention r
    WHERE r.days > 0 AND o.received_at < sqlc.arg(now)::timestamptz - r.days * interval '24 hours'
), finished AS MATERIALIZED (
    SELECT e.id FROM events e
    WHERE e.id = ANY (ARRAY(SELECT d.id FROM due d)) AND NOT EXISTS (SELECT FROM pending p WHERE p.event_id = e.id)
    FOR UPDATE OF e SKIP LOCKED
), emptied AS (
    UPDATE events e SET head = '', body = '' WHERE e.id = ANY (ARRAY(SELECT f.id FROM finished f))
)
SELECT d.id, d.received_at FROM due d ORDER BY d.received_at DESC, d.id DESC LIMIT 1;

-- name: EventsBetween :many
SELECT e.id, e.source_id, e.event_key, e.origin, e.received_at, e.head, e.body, coalesce(s.provider, '')::text AS provider,
       coalesce(s.name, '')::text AS source_name
FROM events e LEFT JOIN sources s ON s.id = e.source_id
WHERE e.id > @after_id AND e.id <= @up_to_id ORDER BY e.id LIMIT @max_rows::int;

-- name: EventsByKeys :many
SELECT id, event_key FROM events WHERE source_id = @source_id AND event_key = ANY (@keys::text[]);

-- name: EventRekey :exec
UPDATE events SET event_key = @event_key WHERE id = @id;

-- The same time of receipt shows the very same delivery, which is no repeat.
-- name: EventMerge :exec
WITH dropped AS (
    DELETE FROM events e WHERE e.id = @repeat_id::bigint RETURNING e.deliveries, e.origin, e.received_at
), shared AS (
    -- The files that brought the repeat now have a part in the first.
    INSERT INTO import_shares
    SELECT i.id, @first_id::bigint FROM imports i, dropped d
    WHERE d.origin = 'import' AND i.undone_at IS NULL AND (@repeat_id::bigint BETWEEN i.after_event_id + 1 AND i.last_event_id
        OR i.id IN (SELECT s.import_id FROM import_shares s WHERE s.event_id = @repeat_id::bigint))
    ON CONFLICT DO NOTHING
), unqueued AS (
    DELETE FROM pending p WHERE p.event_id = @repeat_id::bigint
), forgotten AS (
    DELETE FROM facts f WHERE f.event_id = @repeat_id::bigint RETURNING f.call_id
), refolded AS (
    INSERT INTO refolds SELECT DISTINCT call_id FROM forgotten ON CONFLICT DO NOTHING
)
UPDATE events e SET deliveries = e.deliveries + d.deliveries FROM dropped d
WHERE e.id = @first_id::bigint AND d.origin = 'webhook' AND d.received_at <> e.received_at;

-- name: EventRewrite :exec
UPDATE events SET head = @head, body = @body WHERE id = @id AND octet_length(head) > 0;
