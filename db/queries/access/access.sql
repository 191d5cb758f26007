-- name: UserInsert :one
INSERT INTO users (email, password_hash, role, all_sites, created_at)
VALUES (@email, @password_hash, @role, @all_sites, @created_at)
RETURNING id;

-- name: UserByEmail :one
SELECT * FROM users WHERE email = @email;

-- name: UserLock :one
SELECT * FROM users WHERE email = @email FOR UPDATE;

-- name: UserBySession :one
SELECT email, full_name, role, all_sites,
       ARRAY(SELECT region_id FROM user_regions WHERE user_id = users.id ORDER BY region_id)::integer[] AS regions,
       ARRAY(SELECT site_id FROM user_sight WHERE user_id = users.id ORDER BY site_id)::integer[] AS sites,
       sessions.active_at,
       (totp_sealed IS NULL AND EXISTS (SELECT FROM access_policy p WHERE users.role = ANY (p.two_step_roles))
        AND NOT EXISTS (SELECT FROM sso_identities i WHERE i.user_id = users.id))::boolean AS two_step_needed
FROM users, sessions WHERE users.id = @id AND generation = @generation AND token_hash = @token_hash
    -- With an identity, the provider must have confirmed it lately. Without one, passwords must still be allowed.
    AND (@rescue::boolean OR coalesce((SELECT i.confirmed_until > @now::timestamptz FROM sso_identities i WHERE i.user_id = users.id),
                                      NOT EXISTS (SELECT FROM sso_providers p WHERE p.required)));

-- name: UserList :many
SELECT id, email, full_name, role, all_sites, created_at, signed_in_at, link_expires_at, link_by, invited_by, totp_sealed, first_email,
       (password_hash = '')::boolean AS invited, cardinality(recovery_hashes)::integer AS recovery_codes,
       ARRAY(SELECT region_id FROM user_regions WHERE user_id = users.id ORDER BY region_id)::integer[] AS regions,
       ARRAY(SELECT site_id FROM user_sight WHERE user_id = users.id ORDER BY site_id)::integer[] AS sites,
       (split_part(password_hash, '$', 5) || '==' = encode('no password here', 'base64'))::boolean AS gave_up_password,
       (i.user_id IS NULL AND EXISTS (SELECT FROM access_policy p WHERE users.role = ANY (p.two_step_roles)))::boolean AS two_step_required,
       i.label AS identity_label, i.by_rule, coalesce(i.user_id IS NOT NULL AND i.refresh_sealed IS NULL, false)::boolean AS turned_down
FROM users LEFT JOIN sso_identities i ON i.user_id = users.id ORDER BY email;

-- name: UserUpdate :exec
UPDATE users
SET generation = generation + (password_hash <> @password_hash OR role <> @role)::integer,
    link_hash = CASE WHEN password_hash = @password_hash THEN link_hash END,
    link_expires_at = CASE WHEN password_hash = @password_hash THEN link_expires_at END,
    password_hash = @password_hash, role = @role, all_sites = @all_sites
WHERE id = @id;

-- name: UserDelete :exec
DELETE FROM users WHERE email = @email;

-- name: UserSitesClear :exec
WITH regions AS (DELETE FROM user_regions r WHERE r.user_id = @user_id)
DELETE FROM user_sites s WHERE s.user_id = @user_id;

-- name: UserSitesAdd :exec
INSERT INTO user_sites (user_id, site_id)
SELECT @user_id, unnest(@sites::integer[])
ON CONFLICT DO NOTHING;

-- name: TokenInsert :one
INSERT INTO tokens (name, secret_hash, role, all_sites, created_at, figures, made_by)
VALUES (@name, @secret_hash, @role, @all_sites, @created_at, @figures, nullif(@made_by::integer, 0))
RETURNING id;

-- The lock keeps a token from slipping in while its maker is being demoted.
-- name: TokenMakerHold :one
SELECT id FROM users WHERE id = @id AND role = 'admin' FOR SHARE;

-- name: TokensMadeBy :many
SELECT t.name FROM tokens t JOIN users u ON u.id = t.made_by WHERE u.email = @email ORDER BY t.name;

-- name: TokenLock :one
SELECT id, role, all_sites, expires_at FROM tokens WHERE name = @name FOR UPDATE;

-- name: TokenBySecret :one
SELECT name, role, all_sites, figures, expires_at, used_at, coalesce(made_by, 0)::integer AS made_by,
       ARRAY(SELECT region_id FROM token_regions WHERE token_id = tokens.id ORDER BY region_id)::integer[] AS regions,
       ARRAY(SELECT site_id FROM token_sight WHERE token_id = tokens.id ORDER BY site_id)::integer[] AS sites
FROM tokens WHERE secret_hash = @secret_hash;

-- name: TokenList :many
SELECT id, name, role, all_sites, figures, created_at, expires_at, used_at,
       coalesce((SELECT email FROM users WHERE users.id = tokens.made_by), '')::text AS maker,
       ARRAY(SELECT region_id FROM token_regions WHERE token_id = tokens.id ORDER BY region_id)::integer[] AS regions,
       ARRAY(SELECT site_id FROM token_sight WHERE token_id = tokens.id ORDER BY site_id)::integer[] AS sites
FROM tokens ORDER BY name;

-- name: TokenUpdate :exec
UPDATE tokens SET role = @role, all_sites = @all_sites, made_by = CASE WHEN @role <> 'display' THEN made_by END WHERE id = @id;

-- name: TokenDelete :execrows
DELETE FROM tokens WHERE name = @name;

-- name: TokenSitesClear :exec
WITH regions AS (DELETE FROM token_regions r WHERE r.token_id = @token_id)
DELETE FROM token_sites s WHERE s.token_id = @token_id;

-- name: TokenSitesAdd :exec
INSERT INTO token_sites (token_id, site_id)
SELECT @token_id, unnest(@sites::integer[])
ON CONFLICT DO NOTHING;

-- name: SessionInsert :exec
INSERT INTO sessions (token_hash, data, expires_at, active_at) VALUES (@token_hash, @data, @expires_at, @now);

-- name: SessionUse :execrows
UPDATE sessions SET active_at = greatest(active_at, @now::timestamptz)
WHERE token_hash = @token_hash AND active_at > @active_after;

-- name: SessionFind :one
SELECT data FROM sessions WHERE token_hash = @token_hash AND expires_at > @now;

-- name: SessionDelete :exec
DELETE FROM sessions WHERE token_hash = @token_hash;

-- name: SessionDeleteExpired :exec
DELETE FROM sessions WHERE token_hash IN (
    SELECT old.token_hash FROM sessions old WHERE old.expires_at <= @now FOR UPDATE SKIP LOCKED
);
