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

-- The places in the lists, from 1, of the days on which a provider told of a call.
-- name: ImportProviderDays :many
SELECT n::int FROM generate_subscripts(@site_ids::int[], 1) AS n
WHERE EXISTS (
    SELECT FROM calls c
    WHERE c.site_id = (@site_ids::int[])[n] AND c.source_id <> @import_source_id
      AND c.started_at >= (@froms::timestamptz[])[n] AND c.started_at < (@tos::timestamptz[])[n]
);

-- name: ImportAdd :one
INSERT INTO imports (started_at, started_by, file_name, after_event_id, last_event_id, summary)
VALUES ($1, $2, $3, $4, $5, $6) RETURNING id;

-- An id of 0 lists the newest.
-- name: ImportList :many
SELECT i.id, i.started_at, i.started_by, i.file_name, i.summary, i.undone_at, i.undone_by, unfinished.waiting, unfinished.dead
FROM (SELECT * FROM imports m WHERE @id::bigint IN (0, m.id) ORDER BY m.id DESC LIMIT @max_rows::int) i, LATERAL (
    SELECT count(*) FILTER (WHERE p.lane = 1) AS waiting, count(*) FILTER (WHERE p.lane = 2) AS dead
    FROM pending p JOIN events e ON e.id = p.event_id
    WHERE p.event_id > i.after_event_id AND p.event_id <= i.last_event_id AND e.source_id = (SELECT s.id FROM sources s WHERE s.provider = 'import')
) unfinished
ORDER BY i.id DESC;

-- name: ImportMarkUndone :one
UPDATE imports
SET undone_by = CASE WHEN undone_at IS NULL THEN @by::text ELSE undone_by END, undone_at = coalesce(undone_at, @now::timestamptz)
WHERE id = @id RETURNING after_event_id, last_event_id;

-- name: ImportDropPending :exec
DELETE FROM pending p USING events e
WHERE e.id = p.event_id AND e.source_id = (SELECT s.id FROM sources s WHERE s.provider = 'import') AND p.event_id > @after_event_id AND p.event_id <= @last_event_id;

-- name: ImportDropEvents :exec
WITH dropped AS (
    DELETE FROM events e WHERE e.source_id = (SELECT s.id FROM sources s WHERE s.provider = 'import') AND e.id > @after_event_id AND e.id <= @last_event_id RETURNING e.id
), forgotten AS (
    DELETE FROM facts f USING dropped d WHERE f.event_id = d.id RETURNING f.call_id
)
INSERT INTO refolds SELECT DISTINCT call_id FROM forgotten ON CONFLICT DO NOTHING;
