-- Only ids up to the counted mark are sure to have committed.
-- name: EventSpanAdd :execrows
INSERT INTO event_spans (after_id, up_to_id, first_at, last_at)
SELECT mark.id, mark.id + @width::bigint, held.first_at, held.last_at
FROM (SELECT coalesce(max(s.up_to_id), 0) AS id FROM event_spans s) mark, LATERAL (
    SELECT min(e.received_at) AS first_at, max(e.received_at) AS last_at
    FROM events e WHERE e.id > mark.id AND e.id <= mark.id + @width::bigint
) held
WHERE mark.id + @width::bigint <= least((SELECT c.up_to_id FROM event_count c), (SELECT coalesce(max(n.id), 0) FROM events n))
ON CONFLICT DO NOTHING;

-- The newest events have no span yet, so theirs is worked out here.
-- name: EventSpansWithin :many
SELECT known.after_id::bigint AS after_id, known.up_to_id::bigint AS up_to_id FROM (
    SELECT s.after_id, s.up_to_id, s.first_at, s.last_at FROM event_spans s
    UNION ALL
    SELECT min(e.id) - 1, max(e.id), min(e.received_at), max(e.received_at) FROM events e
    WHERE e.id > (SELECT coalesce(max(m.up_to_id), 0) FROM event_spans m) AND e.id <= (SELECT max(n.id) FROM events n)
) known
WHERE known.last_at >= @since::timestamptz AND known.first_at < @until::timestamptz
ORDER BY 1;

-- Asking for an array of one source, and for the order by source, leaves the
-- planner only events_recent. By the primary key it would read every event to
-- learn that a source has none of some origin. The coalesce hides the period
-- from it: it would expect few of the ids to be in that, and sort them all.
-- name: EventIDs :many
SELECT newest.id
FROM sources s, unnest(@origins::text[]) AS o (origin), LATERAL (
    SELECT e.id FROM events e
    WHERE e.source_id = ANY (ARRAY[s.id]) AND e.origin = o.origin AND e.id > @after_id AND e.id <= @up_to_id
      AND coalesce(e.received_at >= @since::timestamptz AND e.received_at < @until::timestamptz, false)
      AND (NOT @done_only::boolean OR NOT EXISTS (SELECT FROM pending p WHERE p.event_id = e.id OFFSET 0))
    ORDER BY e.source_id DESC, e.id DESC LIMIT @max_rows::int
) newest
WHERE @source_id::int = 0 OR s.id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id))
ORDER BY newest.id DESC LIMIT @max_rows::int;

-- name: EventUnfinishedIDs :many
SELECT p.event_id FROM pending p JOIN events e ON e.id = p.event_id
WHERE p.lane = ANY (@lanes::smallint[]) AND p.event_id > @after_id AND p.event_id <= @up_to_id
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id))) AND e.origin = ANY (@origins::text[])
  AND e.received_at >= @since AND e.received_at < @until
ORDER BY p.event_id DESC LIMIT @max_rows::int;

-- name: SourceNamesakes :many
SELECT id FROM source_namesakes WHERE of_id = $1;

-- name: EventDescribe :many
SELECT e.id, e.source_id, coalesce(s.name, '')::text AS source, e.event_key, e.origin, e.received_at, e.deliveries,
       (CASE WHEN p.event_id IS NULL THEN 'done' WHEN p.lane = 2 THEN 'dead' ELSE 'pending' END)::text AS state,
       coalesce(p.attempts, e.attempts)::int AS attempts,
       coalesce(p.last_error, e.last_error, '')::text AS last_error,
       (octet_length(e.head) = 0)::boolean AS pruned, coalesce(p.set_aside, false)::boolean AS set_aside
FROM events e
LEFT JOIN sources s ON s.id = e.source_id
LEFT JOIN pending p ON p.event_id = e.id
WHERE e.id = ANY (@ids::bigint[])
ORDER BY e.id DESC;

-- name: EventGet :one
SELECT e.id, e.source_id, e.event_key, e.origin, e.received_at, e.head, e.body, coalesce(s.name, '')::text AS source_name
FROM events e LEFT JOIN sources s ON s.id = e.source_id WHERE e.id = $1;

-- name: SourceNewestWebhook :one
SELECT coalesce(max(id), 0)::bigint FROM events WHERE source_id = $1 AND origin = 'webhook';
