-- name: BackendID :one
SELECT pg_backend_pid()::int;

-- Whether the connection is computing or waits for its client, and so is not held up by a lock or the disk.
-- name: BackendUnhindered :one
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_stat_activity
    WHERE pid = @pid::int AND coalesce(wait_event_type, '') IN ('', 'Client', 'Timeout')
);

-- name: RevisionHold :exec
SELECT pg_advisory_xact_lock_shared(7301, 1);

-- name: PendingBulkUntried :one
SELECT EXISTS (SELECT FROM pending WHERE lane = 1 AND (attempts = 0 OR leased));
