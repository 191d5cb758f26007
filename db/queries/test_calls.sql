-- The newest calls from outside, among which an admin's own would be.
-- name: TestCallCandidates :many
SELECT c.id, c.site_id, c.started_at, c.from_number FROM unnest(@site_ids::int[]) AS w (site_id), LATERAL (
    SELECT n.id, n.site_id, n.started_at, n.from_number FROM calls n
    WHERE n.site_id = w.site_id AND n.started_at >= @since::timestamptz AND n.direction = 'inbound'
      AND n.source_id NOT IN (SELECT s.id FROM sources s WHERE s.provider = 'import')
      AND NOT EXISTS (SELECT FROM left_out_calls l WHERE l.call_id = n.id)
    ORDER BY n.started_at DESC LIMIT @max_rows::int
) c
ORDER BY c.started_at DESC, c.id LIMIT @max_rows::int;

-- name: TestCallList :many
SELECT * FROM left_out_calls WHERE reason = 'test' ORDER BY started_at DESC, call_id;

-- name: TestCallMark :one
WITH marked AS (
    INSERT INTO left_out_calls (call_id, started_at, reason, source_id, site_id)
    SELECT c.id, c.started_at, 'test', c.source_id, c.site_id FROM calls c JOIN sources s ON s.id = c.source_id
    WHERE c.id = @id AND s.provider <> 'import'
    ON CONFLICT DO NOTHING RETURNING call_id
), queued AS (
    INSERT INTO refolds SELECT call_id FROM marked ON CONFLICT DO NOTHING
)
SELECT (EXISTS (SELECT FROM marked) OR EXISTS (SELECT FROM left_out_calls l WHERE l.call_id = @id AND l.reason = 'test'))::boolean;

-- name: TestCallUnmark :exec
WITH unmarked AS (
    DELETE FROM left_out_calls l WHERE l.call_id = @id AND l.reason = 'test' RETURNING l.call_id
)
INSERT INTO refolds SELECT call_id FROM unmarked ON CONFLICT DO NOTHING;

-- A source's events that tell of a call, or may once they are read, in the order of their keys.
-- name: SourceCallEvents :many
SELECT e.event_key, e.body FROM events e
WHERE e.source_id = @source_id AND e.event_key > @after_key
  AND (EXISTS (SELECT FROM facts f WHERE f.event_id = e.id) OR EXISTS (SELECT FROM pending p WHERE p.event_id = e.id AND p.lane <> 2))
ORDER BY e.event_key LIMIT @max_rows::int;

-- name: WebhooksHolding :many
SELECT e.id, e.source_id, s.name AS source, s.provider, e.body,
       ARRAY(SELECT f.call_id FROM facts f WHERE f.event_id = e.id)::uuid[] AS call_ids
FROM events e JOIN sources s ON s.id = e.source_id
WHERE e.id > @after_id AND e.id <= @up_to_id AND e.origin = 'webhook'
  AND position((@marks::bytea[])[array_position(@providers::text[], s.provider)] IN e.body) > 0;

-- A removal that names no source is of them all.
-- name: SimulatedSinceRemoval :one
SELECT EXISTS (
    SELECT FROM audit_log r WHERE r.action = 'simulate.run' AND r.outcome = 'done' AND NOT EXISTS (
        SELECT FROM audit_log d WHERE d.action = 'simulate.remove' AND d.outcome = 'done' AND d.id > r.id
          AND (d.detail NOT LIKE '%--source%' OR substring(d.detail, '--source (\S+)') = substring(r.detail, '--source (\S+)'))));

-- Sites that these sources had reported on, and of whose calls nothing is left.
-- name: FeedsForgetEmpty :exec
DELETE FROM feeds d
WHERE d.source_id = ANY (@source_ids::int[]) AND NOT EXISTS (
    SELECT FROM calls c WHERE c.site_id = d.site_id AND c.source_id = d.source_id AND EXISTS (SELECT FROM facts f WHERE f.call_id = c.id));
