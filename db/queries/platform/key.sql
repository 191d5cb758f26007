-- Everything that is encrypted with the installation's key. What has been forgotten is empty.
-- name: SealedList :many
SELECT 'source'::text AS kind, s.name AS owner, s.id, s.sealed::bytea AS sealed FROM sources s WHERE octet_length(s.sealed) > 0
UNION ALL SELECT 'alert settings', '', 0, a.sealed FROM alert_settings a
UNION ALL SELECT 'totp', coalesce(nullif(u.first_email, ''), u.email), u.id, u.totp_sealed FROM users u WHERE octet_length(u.totp_sealed) > 0
UNION ALL SELECT 'erasures', '', e.id, e.sealed_key FROM erasures e WHERE octet_length(e.sealed_key) > 0
UNION ALL SELECT 'single sign-on', '', p.id, p.secret_sealed FROM sso_providers p WHERE octet_length(p.secret_sealed) > 0
UNION ALL SELECT 'refresh token', i.user_id::text, i.user_id, i.refresh_sealed FROM sso_identities i WHERE i.user_id IS NOT NULL AND i.refresh_sealed IS NOT NULL
ORDER BY 1, 2, 3;

-- Two-step sign-in stays on, so that a password alone opens nothing and recovery codes still work.
-- name: SealedForget :exec
WITH of_sources AS (
    UPDATE sources s SET sealed = NULL WHERE @kind::text = 'source' AND s.id = @id::int
), of_alerts AS (
    DELETE FROM alert_settings WHERE @kind::text = 'alert settings'
), of_providers AS (
    UPDATE sso_providers p SET secret_sealed = '' WHERE @kind::text = 'single sign-on' AND p.id = @id::int
), of_identities AS (
    UPDATE sso_identities i SET refresh_sealed = NULL WHERE @kind::text = 'refresh token' AND i.user_id = @id::int
), of_users AS (
    UPDATE users u SET totp_sealed = '' WHERE @kind::text = 'totp' AND u.id = @id::int AND u.totp_sealed IS NOT NULL
)
UPDATE erasures e SET sealed_key = '' WHERE @kind::text = 'erasures' AND e.id = @id::int;
