-- name: SignInFailuresGet :many
SELECT key, clear_at FROM sign_in_failures WHERE key = ANY (@keys::bytea[]) AND clear_at <= @horizon;

-- name: SignInFailureAdd :exec
INSERT INTO sign_in_failures AS f (key, clear_at) VALUES (@key, sqlc.arg(now)::timestamptz + sqlc.arg(seconds)::float8 * interval '1 second')
ON CONFLICT (key) DO UPDATE SET clear_at = greatest(f.clear_at + sqlc.arg(seconds)::float8 * interval '1 second', excluded.clear_at);

-- name: SignInFailuresForget :exec
DELETE FROM sign_in_failures WHERE key IN (
    SELECT old.key FROM sign_in_failures old WHERE old.clear_at <= @now OR old.clear_at > @horizon FOR UPDATE SKIP LOCKED
);
