-- name: ProviderGet :one
SELECT * FROM sso_providers WHERE in_use = @in_use;

-- It keeps the provider from being replaced or removed under a sign-in.
-- name: ProviderHold :one
SELECT id FROM sso_providers WHERE id = @id AND in_use FOR KEY SHARE;

-- name: ProviderDraftInsert :exec
INSERT INTO sso_providers (in_use, kind, name, issuer, organisation, client_id, secret_sealed, secret_expires, role_claim)
VALUES (false, @kind, @name, @issuer, @organisation, @client_id, @secret_sealed, @secret_expires, @role_claim);

-- name: ProviderDelete :many
DELETE FROM sso_providers WHERE in_use = @in_use RETURNING *;

-- name: ProviderPutInUse :exec
UPDATE sso_providers SET in_use = true, required = @required WHERE id = @id;

-- name: ProviderRequire :execrows
UPDATE sso_providers SET required = @required WHERE in_use;

-- name: ProviderRequired :one
SELECT EXISTS (SELECT FROM sso_providers WHERE required);

-- name: ProviderTroubleSet :exec
UPDATE sso_providers SET trouble = @trouble WHERE id = @id AND trouble <> @trouble;

-- name: ProviderLastingTrouble :one
SELECT coalesce((SELECT p.trouble FROM sso_providers p WHERE p.in_use AND p.trouble <> ''
                   AND NOT EXISTS (SELECT FROM sso_identities i WHERE i.confirmed_until > @confirmed_beyond)), '')::text;

-- name: ProviderSecretExpires :one
SELECT coalesce((SELECT secret_expires FROM sso_providers WHERE in_use), '')::text;

-- name: IdentityGet :one
SELECT * FROM sso_identities WHERE issuer = @issuer AND subject = @subject;

-- name: IdentityOfUser :one
SELECT * FROM sso_identities WHERE user_id = @user_id::integer;

-- It does not take an identity that is someone's.
-- name: IdentityConnect :execrows
INSERT INTO sso_identities (issuer, subject, user_id, label, by_rule, confirmed_until, check_at)
VALUES (@issuer, @subject, @user_id::integer, '', @by_rule, 'epoch', 'epoch')
ON CONFLICT (issuer, subject) DO UPDATE SET user_id = excluded.user_id, by_rule = excluded.by_rule WHERE sso_identities.user_id IS NULL;

-- name: IdentityConfirm :exec
UPDATE sso_identities
SET label = coalesce(nullif(@label::text, ''), label), refresh_sealed = coalesce(sqlc.narg(refresh_sealed), refresh_sealed),
    confirmed_until = @confirmed_until, check_at = @check_at
WHERE user_id = @user_id::integer;

-- A link for them, or one that they made, would let a leaver choose a password.
-- name: IdentityTurnDown :exec
WITH links AS (UPDATE users SET link_hash = NULL, link_expires_at = NULL WHERE link_hash IS NOT NULL AND @user_id::integer IN (id, link_by))
UPDATE sso_identities SET refresh_sealed = NULL, confirmed_until = 'epoch' WHERE user_id = @user_id::integer;

-- Moving check_at on is the claim. Only people with a session, e-mail from us, or a token or link that they made have anything to lose.
-- name: IdentityClaim :one
UPDATE sso_identities SET check_at = @claimed_until
WHERE user_id = (
    SELECT i.user_id FROM sso_identities i JOIN users u ON u.id = i.user_id
    WHERE i.check_at <= @now::timestamptz AND i.refresh_sealed IS NOT NULL
      AND (u.signed_in_at > @signed_in_after::timestamptz OR EXISTS (SELECT FROM tokens t WHERE t.made_by = u.id)
           OR EXISTS (SELECT FROM digests d WHERE d.user_id = u.id) OR EXISTS (SELECT FROM work_alert_people w WHERE w.user_id = u.id)
           OR u.id IN (SELECT holder.link_by FROM users holder WHERE holder.link_expires_at > @now::timestamptz))
    ORDER BY i.check_at LIMIT 1 FOR UPDATE OF i SKIP LOCKED
)
RETURNING *;

-- name: IdentityRefreshReplace :execrows
UPDATE sso_identities SET refresh_sealed = @refresh_sealed WHERE user_id = @user_id::integer AND refresh_sealed = @former;

-- name: IdentitiesByRuleDue :exec
UPDATE sso_identities SET check_at = least(check_at, @now::timestamptz) WHERE by_rule AND check_at > @claimed_until::timestamptz;

-- Someone who was turned down would otherwise get e-mail again.
-- name: IdentitiesDelete :many
WITH gone AS (DELETE FROM sso_identities WHERE issuer <> @kept_issuer RETURNING user_id, refresh_sealed IS NULL AS turned_down),
summaries AS (DELETE FROM digests d USING gone WHERE d.user_id = gone.user_id AND gone.turned_down),
alerts AS (DELETE FROM work_alert_people w USING gone WHERE w.user_id = gone.user_id AND gone.turned_down)
UPDATE users SET generation = generation + 1 FROM gone WHERE id = gone.user_id
RETURNING email, gone.turned_down::boolean AS turned_down;

-- name: UsersWithoutIdentitySignOut :exec
UPDATE users SET generation = generation + 1 WHERE NOT EXISTS (SELECT FROM sso_identities i WHERE i.user_id = users.id);

-- name: UserLockByID :one
SELECT * FROM users WHERE id = @id FOR UPDATE;

-- name: UserGenerationRaise :exec
UPDATE users SET generation = generation + 1 WHERE id = @id;

-- name: UserUnconfirmed :one
SELECT EXISTS (SELECT FROM sso_identities WHERE user_id = @user_id::integer AND confirmed_until <= @now);

-- name: RuleList :many
SELECT * FROM sso_rules ORDER BY value;

-- name: RulePut :exec
INSERT INTO sso_rules (value, role, all_sites, sites, regions)
VALUES (@value, @role, @all_sites, coalesce(@sites::integer[], '{}'), coalesce(@regions::integer[], '{}'))
ON CONFLICT (value) DO UPDATE SET role = excluded.role, all_sites = excluded.all_sites, sites = excluded.sites, regions = excluded.regions;

-- name: RuleDelete :one
DELETE FROM sso_rules WHERE id = @id RETURNING value;

-- name: RulesDelete :exec
DELETE FROM sso_rules;

-- name: RescueLinkPut :exec
INSERT INTO rescue_links (user_id, generation, link_hash, expires_at) VALUES (@user_id, @generation, @link_hash, @expires_at)
ON CONFLICT (user_id) DO UPDATE SET generation = excluded.generation, link_hash = excluded.link_hash, expires_at = excluded.expires_at;

-- name: RescueLinkHolder :one
SELECT u.* FROM rescue_links l JOIN users u ON u.id = l.user_id AND u.generation = l.generation
WHERE l.link_hash = @link_hash AND l.expires_at > @now;

-- name: RescueLinkUse :execrows
DELETE FROM rescue_links WHERE link_hash = @link_hash;
