-- It waits for the workers, so that every call written afterwards is checked.
-- name: OverlapWatch :exec
UPDATE settings SET unnamed_rows_until = greatest(unnamed_rows_until, @until::timestamptz) FROM (SELECT pg_advisory_xact_lock(7301, 1)) AS held;

-- name: OverlapLock :exec
SELECT pg_advisory_xact_lock(7301, 29);

-- It waits while bulk events do, since each batch of them would ask for the same periods again. RefoldsLeft agrees.
-- name: OverlapChecksTake :many
WITH taken AS (
    DELETE FROM overlap_checks k
    WHERE k.period = (SELECT min(o.period) FROM overlap_checks o)
      AND NOT EXISTS (SELECT FROM pending p WHERE p.lane = 1 AND (p.attempts = 0 OR p.leased))
    RETURNING k.period
)
SELECT DISTINCT period FROM taken;

-- Providers' calls, and the imported rows that have no id.
-- name: OverlapCalls :many
SELECT c.id, c.site_id, c.started_at, c.direction, c.outcome, c.from_number, c.to_number, (s.provider = 'import')::boolean AS is_row
FROM calls c JOIN sources s ON s.id = c.source_id
WHERE c.site_id = ANY (@site_ids::int[]) AND c.started_at >= @from_at AND c.started_at < @to_at
  AND (s.provider <> 'import' OR c.provider_call_id LIKE 'row-%');

-- name: OverlapLeftOut :many
SELECT call_id, started_at FROM left_out_calls WHERE reason = 'overlap' AND started_at >= @from_at AND started_at < @to_at;

-- name: OverlapLeaveOut :exec
INSERT INTO left_out_calls (call_id, started_at, reason)
SELECT unnest(@call_ids::uuid[]), unnest(@started_ats::timestamptz[]), 'overlap' ON CONFLICT DO NOTHING;

-- name: OverlapPutBack :exec
DELETE FROM left_out_calls WHERE reason = 'overlap' AND call_id = ANY (@call_ids::uuid[]);

-- name: RefoldsAdd :exec
INSERT INTO refolds SELECT unnest(@call_ids::uuid[]) ON CONFLICT DO NOTHING;

-- name: LeftOutAmong :many
SELECT call_id FROM left_out_calls WHERE call_id = ANY (@call_ids::uuid[]);

-- name: LeftOutForgetGone :exec
DELETE FROM left_out_calls l WHERE NOT EXISTS (SELECT FROM facts f WHERE f.call_id = l.call_id);
