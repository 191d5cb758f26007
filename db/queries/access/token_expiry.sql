-- name: TokenExpirySet :exec
UPDATE tokens SET expires_at = @expires_at, warn_at = @warn_at WHERE id = @id;

-- name: TokensExpiring :many
SELECT name, role, expires_at::timestamptz AS expires_at, warn_at::timestamptz AS warn_at FROM tokens
WHERE warn_at <= @now::timestamptz AND expires_at > @expired_after::timestamptz ORDER BY name;

-- Requests that arrive together neither wait for one another nor each write.
-- name: TokenUseNote :exec
UPDATE tokens SET used_at = @now::timestamptz WHERE id IN (
    SELECT t.id FROM tokens t WHERE t.secret_hash = @secret_hash AND t.used_at IS NOT DISTINCT FROM sqlc.narg(noted)::timestamptz
    FOR NO KEY UPDATE SKIP LOCKED
);
