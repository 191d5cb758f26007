-- The period is hidden from the planner as in EventIDs.
-- name: EventsToReplay :many
SELECT e.id, (octet_length(e.head) = 0)::boolean AS pruned FROM events e
WHERE e.id > @after_id AND e.id <= @up_to_id
  AND coalesce(e.received_at >= @since::timestamptz AND e.received_at < @until::timestamptz, false)
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id)))
ORDER BY e.id LIMIT @max_rows::int;

-- name: EventsToRetry :many
SELECT p.event_id FROM pending p JOIN events e ON e.id = p.event_id
WHERE p.lane = 2 AND p.event_id > @after_id AND p.event_id <= @up_to_id AND e.received_at >= @since AND e.received_at < @until
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id)))
ORDER BY p.event_id LIMIT @max_rows::int;

-- Events that are waiting anyway are left alone.
-- name: EventRequeue :many
INSERT INTO pending (event_id, lane, queued_at, ready_at, size, was_done)
SELECT e.id, 1, @now, 'epoch', octet_length(e.body), true
FROM events e
WHERE e.id = ANY (@ids::bigint[]) AND octet_length(e.head) > 0
  AND (NOT @dead_only::boolean OR EXISTS (SELECT FROM pending p WHERE p.event_id = e.id AND p.lane = 2))
ORDER BY e.id
ON CONFLICT (event_id) DO UPDATE
SET lane = 1, queued_at = excluded.queued_at, ready_at = excluded.ready_at, attempts = 0, set_aside = false,
    parked_at = CASE WHEN NOT pending.set_aside THEN coalesce(pending.parked_at, pending.ready_at) END
WHERE pending.lane = 2
RETURNING event_id;

-- Those of the ids that EventRequeue would queue, lowest first, until their bodies come to max_bytes.
-- name: EventsForDryRun :many
SELECT e.id, e.source_id, e.event_key, e.origin, e.received_at, e.head, e.body, coalesce(s.provider, '')::text AS provider,
       coalesce(s.name, '')::text AS source_name
FROM (
    SELECT c.id, sum(octet_length(c.body)) OVER (ORDER BY c.id) - octet_length(c.body) AS bytes_before
    FROM events c LEFT JOIN pending p ON p.event_id = c.id
    WHERE c.id = ANY (@ids::bigint[])
      AND coalesce(octet_length(c.head) > 0 AND c.received_at >= @since::timestamptz AND c.received_at < @until::timestamptz, false)
      AND (@source_id::int = 0 OR c.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id))) AND coalesce(p.lane = 2, NOT @dead_only::boolean)
) chosen
JOIN events e ON e.id = chosen.id
LEFT JOIN sources s ON s.id = e.source_id
WHERE chosen.bytes_before < @max_bytes::bigint
ORDER BY e.id;
