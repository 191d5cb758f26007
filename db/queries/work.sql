-- name: BackendID :one
SELECT pg_backend_pid()::int;

-- Whether the connection is computing or waits for its client, and so is not held up by a lock or the disk.
-- name: BackendUnhindered :one
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_stat_activity
    WHERE pid = @pid::int AND coalesce(wait_event_type, '') IN ('', 'Client', 'Timeout')
);
