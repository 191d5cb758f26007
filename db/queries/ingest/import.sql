-- Imports take turns, so that two of one file neither deadlock nor both count its calls as new.
-- name: ImportLock :exec
SELECT pg_advisory_xact_lock(7301, 6);

-- The built-in source is born removed. That keeps it from having a URL, and out
-- of every list of feeds and every rule of trust, while its events stay readable.
-- name: ImportSource :one
WITH made AS (
    INSERT INTO sources (name, provider, created_at, removed_at)
    SELECT @name::text, @name::text, @now::timestamptz, @now::timestamptz
    WHERE NOT EXISTS (SELECT FROM sources s WHERE s.provider = @name::text)
    RETURNING id
)
SELECT made.id FROM made UNION ALL SELECT s.id FROM sources s WHERE s.provider = @name::text;

-- By facts, which also know an id that turned out to be no call.
-- name: ImportHeldCalls :many
SELECT DISTINCT call_id FROM facts WHERE call_id = ANY (@call_ids::uuid[]);

-- Each event that tells of some calls, with its body if it is an imported row.
-- An id that turned out to be no call, or that is left out, has no start.
-- name: ImportHeldEvents :many
SELECT f.call_id, f.event_id, e.received_at, (e.source_id = @import_source_id::int)::boolean AS is_row,
       (CASE WHEN e.source_id = @import_source_id::int THEN e.body END)::bytea AS body,
       c.started_at, c.ended_at, c.direction, c.from_number, c.to_number
FROM facts f JOIN events e ON e.id = f.event_id LEFT JOIN calls c ON c.id = f.call_id
WHERE f.call_id = ANY (@call_ids::uuid[]);

-- name: ImportUnwrittenRows :many
SELECT e.id, e.received_at, e.body FROM events e
WHERE e.source_id = @import_source_id AND e.event_key = ANY (@keys::text[]) AND NOT EXISTS (SELECT FROM facts f WHERE f.event_id = e.id);

-- name: ImportRowFacts :many
SELECT f.call_id, f.event_id, f.facts, EXISTS (SELECT FROM facts o WHERE o.event_id = f.event_id AND o.call_id <> f.call_id) AS copied
FROM facts f JOIN events e ON e.id = f.event_id JOIN sources s ON s.id = e.source_id
WHERE f.call_id = ANY (@call_ids::uuid[]) AND s.provider = 'import'
ORDER BY f.event_id;

-- An event that is locked is being dropped or erased, which folds its call again.
-- name: ImportCopyAdd :exec
WITH event AS MATERIALIZED (
    SELECT e.id FROM events e WHERE e.id = @event_id::bigint FOR KEY SHARE SKIP LOCKED
), added AS (
    INSERT INTO facts (call_id, event_id, facts) SELECT @call_id::uuid, event.id, @facts::bytea FROM event RETURNING call_id
)
INSERT INTO refolds SELECT call_id FROM added ON CONFLICT DO NOTHING;

-- name: ImportCopyDelete :exec
WITH deleted AS (
    DELETE FROM facts f WHERE f.event_id = @event_id::bigint AND f.call_id <> @own_id::uuid RETURNING f.call_id
)
INSERT INTO refolds SELECT call_id FROM deleted ON CONFLICT DO NOTHING;

-- name: ImportSharesAdd :exec
INSERT INTO import_shares SELECT @import_id::bigint, unnest(@event_ids::bigint[]) ON CONFLICT DO NOTHING;

-- name: ImportAdd :one
INSERT INTO imports (started_at, started_by, file_name, after_event_id, last_event_id, summary)
VALUES ($1, $2, $3, $4, $5, $6) RETURNING id;

-- name: ImportSpacesSet :exec
UPDATE imports SET id_spaces = @id_spaces::text[] WHERE id = @id;

-- name: ImportSpaces :many
SELECT DISTINCT unnest(id_spaces)::text AS space FROM imports;

-- An id of 0 lists the newest. Other sources' events in an import's range are few, so they are
-- found by their index and taken off, which spares a look at each of the import's own.
-- name: ImportList :many
SELECT i.id, i.started_at, i.started_by, i.file_name, i.summary, i.undone_at, i.undone_by, unfinished.waiting, unfinished.dead
FROM (SELECT * FROM imports m WHERE @id::bigint IN (0, m.id) ORDER BY m.id DESC LIMIT @max_rows::int) i, LATERAL (
    SELECT (own.waiting - others.waiting)::bigint AS waiting, (own.dead - others.dead)::bigint AS dead
    FROM (
        SELECT count(*) FILTER (WHERE p.lane = 1) AS waiting, count(*) FILTER (WHERE p.lane = 2) AS dead
        FROM pending p WHERE p.lane IN (1, 2) AND p.event_id > i.after_event_id AND p.event_id <= i.last_event_id
    ) own, (
        SELECT count(*) FILTER (WHERE p.lane = 1) AS waiting, count(*) FILTER (WHERE p.lane = 2) AS dead
        FROM pending p WHERE p.event_id = ANY (ARRAY(
            SELECT e.id FROM events e
            WHERE e.source_id = ANY (ARRAY(SELECT s.id FROM sources s WHERE s.provider <> 'import')) AND e.origin = ANY (@origins::text[])
              AND e.id > i.after_event_id AND e.id <= i.last_event_id
        ))
    ) others
) unfinished
ORDER BY i.id DESC;

-- name: ImportMarkUndone :one
UPDATE imports
SET undone_by = CASE WHEN undone_at IS NULL THEN @by::text ELSE undone_by END, undone_at = coalesce(undone_at, @now::timestamptz)
WHERE id = @id RETURNING after_event_id, last_event_id;

-- Gives up an import's shares, and returns the events that no other import has a part in.
-- name: ImportRelease :many
WITH unshared AS (
    DELETE FROM import_shares s WHERE s.import_id = @id::bigint RETURNING s.event_id
), brought AS (
    SELECT e.id FROM events e
    WHERE e.source_id = (SELECT s.id FROM sources s WHERE s.provider = 'import') AND e.id > @after_event_id::bigint AND e.id <= @last_event_id::bigint
    UNION
    SELECT u.event_id FROM unshared u
    WHERE NOT EXISTS (SELECT FROM imports i WHERE i.undone_at IS NULL AND u.event_id > i.after_event_id AND u.event_id <= i.last_event_id)
)
SELECT b.id FROM brought b WHERE NOT EXISTS (SELECT FROM import_shares o WHERE o.event_id = b.id AND o.import_id <> @id::bigint);
