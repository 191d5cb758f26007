-- It waits for the workers, so that every call written afterwards is checked.
-- name: OverlapWatch :exec
UPDATE settings SET unnamed_rows_until = greatest(unnamed_rows_until, @until::timestamptz) FROM (SELECT pg_advisory_xact_lock(7301, 1)) AS held;

-- name: OverlapLock :exec
SELECT pg_advisory_xact_lock(7301, 29);

-- name: OverlapChecksTake :many
WITH taken AS (
    DELETE FROM overlap_checks k
    WHERE k.period = (SELECT min(o.period) FROM overlap_checks o)
    RETURNING k.period
)
SELECT DISTINCT period FROM taken;

-- name: OverlapCalls :many
SELECT c.id, c.provider_call_id, c.site_id, c.started_at, c.ended_at, c.direction, c.outcome, c.from_number, c.to_number, c.agent,
       c.wait_s, c.talk_s, c.total_s, coalesce(c.former_site_id, 0)::int AS former_site_id, (c.source_id IN (SELECT s.id FROM sources s WHERE s.provider = 'import'))::boolean AS is_row
FROM calls c
WHERE c.site_id = ANY (@site_ids::int[]) AND c.started_at >= @from_at AND c.started_at < @to_at;

-- name: OverlapAnyCall :one
SELECT EXISTS (SELECT FROM calls c WHERE c.site_id = ANY (@site_ids::int[]) AND c.started_at >= @from_at AND c.started_at < @to_at);

-- The imports that added or share each call's rows.
-- name: OverlapFiles :many
SELECT f.call_id, i.id AS import_id
FROM facts f JOIN imports i ON i.undone_at IS NULL AND f.event_id > i.after_event_id AND f.event_id <= i.last_event_id
WHERE f.call_id = ANY (@call_ids::uuid[])
UNION
SELECT f.call_id, s.import_id FROM facts f JOIN import_shares s ON s.event_id = f.event_id WHERE f.call_id = ANY (@call_ids::uuid[])
ORDER BY import_id;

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
