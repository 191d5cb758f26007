-- Instances write in any order, so the later one stands, unless only a clock that had leapt could have written it.
-- name: HeartbeatSave :exec
INSERT INTO relay_heartbeats AS h (source_id, heard_at, state, since, ahead_ms, detail, log_error)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (source_id) DO UPDATE
SET heard_at = excluded.heard_at, state = excluded.state, since = excluded.since, ahead_ms = excluded.ahead_ms,
    detail = excluded.detail, log_error = excluded.log_error
WHERE h.heard_at NOT BETWEEN excluded.heard_at + interval '1 microsecond' AND excluded.heard_at + interval '5 seconds';

-- name: HeartbeatList :many
SELECT * FROM relay_heartbeats;
