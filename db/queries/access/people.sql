-- Whoever changes or removes a user takes these locks first, so that two admins cannot remove each other.
-- name: AdminsLock :many
SELECT email FROM users WHERE role = 'admin' AND password_hash <> '' ORDER BY id FOR UPDATE;

-- name: UserSignedIn :exec
UPDATE users SET signed_in_at = @now::timestamptz WHERE id = @id;

-- name: UserSignOutEverywhere :exec
UPDATE users SET generation = generation + 1, codes_clear_at = 'epoch' WHERE email = @email;

-- name: UserLinkSet :exec
UPDATE users SET link_hash = @link_hash, link_expires_at = @expires_at::timestamptz, link_by = @link_by,
    invited_by = CASE WHEN password_hash = '' AND @link_by <> ALL (invited_by || 0) THEN array_append(invited_by, @link_by) ELSE invited_by END
WHERE email = @email;

-- name: UserByLink :one
SELECT * FROM users WHERE link_hash = @link_hash AND link_expires_at > @now::timestamptz;

-- name: UserLinkUse :one
UPDATE users SET password_hash = @password_hash, generation = generation + 1, link_hash = NULL, link_expires_at = NULL
WHERE link_hash = @link_hash AND link_expires_at > @now::timestamptz
RETURNING *;

-- This and the next three hold only for the generation whose password was checked.
-- name: UserPasswordSet :one
UPDATE users SET password_hash = @password_hash, generation = generation + 1, link_hash = NULL, link_expires_at = NULL
WHERE id = @id AND generation = @generation
RETURNING *;

-- name: UserTOTPSet :one
UPDATE users SET totp_sealed = @totp_sealed, totp_step = @totp_step, recovery_hashes = @recovery_hashes,
    codes_clear_at = 'epoch', generation = generation + 1
WHERE id = @id AND generation = @generation
RETURNING *;

-- name: UserRecoverySet :one
UPDATE users SET recovery_hashes = @recovery_hashes WHERE id = @id AND generation = @generation RETURNING id;

-- name: UserLockGeneration :one
SELECT * FROM users WHERE id = @id AND generation = @generation FOR UPDATE;

-- name: UserCodeNote :exec
UPDATE users SET totp_step = @totp_step, recovery_hashes = @recovery_hashes, codes_clear_at = @codes_clear_at WHERE id = @id;

-- name: UserTOTPReset :execrows
UPDATE users SET totp_sealed = NULL, totp_step = 0, recovery_hashes = '{}', codes_clear_at = 'epoch', generation = generation + 1
WHERE email = @email;

-- Ends someone's claims on call-backs and the hand-overs to them, but for those at the sites that they keep. Each
-- release takes the time of what it ends, and a claim that lapsed before their latest action needs none, so no clock is read.
-- name: ClaimsEnd :exec
INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, undoes, done_by, done_at)
SELECT 'release', k.site_id, k.number, k.call_id, k.call_ids, k.owed_since, k.id, '', k.done_at FROM callback_actions k
WHERE (k.kind = 'claim' AND k.done_by = @name AND k.until > (SELECT max(a.done_at) FROM callback_actions a WHERE a.done_by = @name)
       OR k.to_person = @name AND k.to_person <> '' AND NOT EXISTS (SELECT FROM callback_actions u WHERE u.undoes = k.id AND u.undoes <> 0))
  AND NOT EXISTS (
      SELECT FROM calls c WHERE c.id = k.call_id
        -- A row is at its call's site, unless it has been handed to another.
        AND CASE WHEN EXISTS (SELECT FROM callback_actions h WHERE h.call_id = ANY (k.call_ids) AND h.to_site_id IS NOT NULL)
                 THEN k.site_id ELSE c.site_id END = ANY (@kept_sites::integer[]));

-- name: UserNames :many
SELECT email, full_name FROM users;

-- name: UserNameSet :execrows
UPDATE users SET full_name = @full_name WHERE email = @email;

-- name: UserAccess :one
SELECT email, role, all_sites,
       ARRAY(SELECT region_id FROM user_regions WHERE user_id = users.id)::integer[] AS regions,
       ARRAY(SELECT site_id FROM user_sight WHERE user_id = users.id)::integer[] AS sites
FROM users WHERE id = @id;

-- name: UserEmailSet :exec
UPDATE users SET first_email = coalesce(nullif(first_email, ''), email), email = @new_email,
    generation = generation + 1, link_hash = NULL, link_expires_at = NULL
WHERE id = @id;

-- name: CallbackActionsReaddress :exec
UPDATE callback_actions
SET done_by = CASE WHEN done_by = @email THEN @new_email::text ELSE done_by END,
    to_person = CASE WHEN to_person = @email THEN @new_email::text ELSE to_person END
WHERE done_by = @email OR to_person = @email;
