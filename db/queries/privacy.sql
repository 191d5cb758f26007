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
SELECT id, head, body FROM events WHERE id > @after_id AND id <= @up_to_id ORDER BY id LIMIT @max_rows::int;

-- name: EventRewrite :exec
UPDATE events SET head = @head, body = @body WHERE id = @id AND octet_length(head) > 0;

-- The lock of RevisionRaise, for a change that running instances need not hear of.
-- name: WorkersPause :exec
SELECT pg_advisory_xact_lock(7301, 1);

-- name: ErasureList :many
SELECT * FROM erasures ORDER BY id;

-- With the alias of one that did not finish, it takes that up again.
-- name: ErasureBegin :exec
INSERT INTO erasures (alias, digests, sealed_key, erased_at, erased_by) VALUES (@alias, @digests, @sealed_key, @erased_at, @erased_by)
ON CONFLICT (alias) DO UPDATE SET erased_at = excluded.erased_at, erased_by = excluded.erased_by;

-- name: ErasureFinish :one
UPDATE erasures e
SET finished = true, events = @events, notes = @notes,
    calls = (SELECT count(*) FROM calls c WHERE reverse(c.from_number) = reverse(e.alias) AND c.direction <> 'outbound')
          + (SELECT count(*) FROM calls c WHERE reverse(c.to_number) = reverse(e.alias) AND c.direction <> 'inbound')
WHERE e.alias = @alias RETURNING *;

-- The callers, and those called, whose numbers end in some digits. ':' follows '9'.
-- name: PartiesEndingIn :many
SELECT c.from_number AS number, count(*) AS calls FROM calls c
WHERE reverse(c.from_number) >= reverse(@digits::text) AND reverse(c.from_number) < reverse(@digits::text) || ':' AND c.direction <> 'outbound'
GROUP BY 1
UNION ALL
SELECT c.to_number, count(*) FROM calls c
WHERE reverse(c.to_number) >= reverse(@digits::text) AND reverse(c.to_number) < reverse(@digits::text) || ':' AND c.direction <> 'inbound'
GROUP BY 1;

-- A number that is or was mapped to a site, or that outside callers have dialled.
-- A call that a desk's SIP phone makes to a patient can be reported as inbound.
-- name: NumberIsOurs :one
WITH mapped AS (
    SELECT m.value FROM mappings m WHERE m.kind = 'number' AND m.site_id IS NOT NULL
)
SELECT (@number::text IN (SELECT value FROM mapped) OR EXISTS (
    SELECT FROM calls c
    WHERE c.direction = 'inbound' AND c.to_number = @number::text AND c.from_number LIKE '+%' AND c.from_number NOT IN (SELECT value FROM mapped)
))::boolean;

-- name: FactsHolding :many
SELECT call_id, event_id, facts FROM facts
WHERE event_id > @after_id AND event_id <= @up_to_id AND position(@text::bytea IN facts) > 0;

-- name: FactsOfEvent :one
SELECT facts FROM facts WHERE call_id = @call_id AND event_id = @event_id;

-- name: FactsRewrite :exec
WITH rewritten AS (
    UPDATE facts f SET facts = @facts WHERE f.call_id = @call_id AND f.event_id = @event_id RETURNING f.call_id
)
INSERT INTO refolds SELECT call_id FROM rewritten ON CONFLICT DO NOTHING;

-- name: FactsOfCalls :many
SELECT call_id, facts FROM facts WHERE call_id = ANY (@call_ids::uuid[]);

-- Notes about calls up to a time, that are about a number with this ending or that hold any digit.
-- name: NotesToSearch :many
SELECT id, number, note FROM callback_notes
WHERE least(written_at, owed_since) <= @up_to::timestamptz AND (number LIKE '%' || @ending::text || '%' OR note ~ '[0-9]');

-- name: NoteRewrite :exec
UPDATE callback_notes SET number = @number, note = @note WHERE id = @id;

-- name: ImportNames :many
SELECT id, file_name FROM imports;

-- name: ImportRename :exec
UPDATE imports SET file_name = @file_name WHERE id = @id;

-- name: SchemaExists :one
SELECT (to_regclass('events') IS NOT NULL AND to_regclass('facts') IS NOT NULL)::boolean;
