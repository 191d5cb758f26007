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
