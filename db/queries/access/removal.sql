-- The mark changes with any erasure or change of access, and with a restore that undoes one.
-- An erasure whose key was given up can never finish, so nothing waits for it.
-- name: RemovalsMark :one
SELECT ((SELECT count(*) || ' ' || coalesce(sum(c.version), 0) FROM access_changes c) || ' ' ||
        (SELECT count(*) || ' ' || coalesce(sum(extract(epoch FROM e.erased_at)), 0) FROM erasures e))::text AS mark,
       EXISTS (SELECT FROM erasures e WHERE e.restored = 'calls' AND e.sealed_key <> '') AS calls_are_back,
       EXISTS (SELECT FROM erasures e WHERE e.restored <> '' AND e.sealed_key <> '') AS events_are_back;

-- Only the columns that every release has, since it is also asked of a database that is about to be replaced.
-- name: RemovalsErasures :many
SELECT alias, digests, sealed_key, erased_at, erased_by FROM erasures ORDER BY id;

-- name: AccessChangeList :many
SELECT * FROM access_changes;

-- name: AccessChangePut :exec
INSERT INTO access_changes (account, version, access) VALUES (@account, @version, @access)
ON CONFLICT (account) DO UPDATE SET version = excluded.version, access = excluded.access;

-- So that what is put after it stands, and not what the triggers make of applying it.
-- name: AccessNoteAtOnce :exec
SET CONSTRAINTS ALL IMMEDIATE;

-- name: AccountList :many
SELECT user_account(u.id, u.email, u.created_at)::text AS account, u.id, u.email AS name FROM users u
UNION ALL SELECT token_account(t.secret_hash)::text, t.id, t.name FROM tokens t;

-- name: UserRemoveAgain :exec
DELETE FROM users WHERE id = @id;

-- name: TokenRevokeAgain :exec
DELETE FROM tokens WHERE id = @id;

-- It leaves the role and the sites that both the database and the record allow, and the record's password and second step.
-- name: UserNarrow :one
WITH wanted AS (
    SELECT u.id, u.all_sites AS had_all, lesser_role(u.role, a.access->>'role') AS role, (a.access->'all_sites')::boolean AS all_sites,
           ARRAY(SELECT s.id FROM sites s WHERE jsonb_exists(a.access->'sites', s.slug)) AS sites,
           CASE WHEN k.replaced THEN a.access->>'password_hash' ELSE u.password_hash END AS password_hash,
           CASE WHEN k.replaced THEN decode(a.access->>'totp_sealed', 'hex') ELSE u.totp_sealed END AS totp_sealed,
           CASE WHEN k.replaced THEN ARRAY(SELECT decode(h, 'hex') FROM jsonb_array_elements_text(a.access->'recovery_hashes') h)
                ELSE u.recovery_hashes END AS recovery_hashes
    FROM users u, (SELECT @access::jsonb AS access) a,
         LATERAL (SELECT jsonb_exists(a.access->'replaces', sign_in_mark(u.password_hash, u.totp_sealed)) AS replaced) k
    WHERE u.id = @id::int
), taken AS (
    DELETE FROM user_sites m USING wanted w WHERE m.user_id = w.id AND NOT w.all_sites AND m.site_id <> ALL (w.sites) RETURNING m.site_id
), kept AS (
    INSERT INTO user_sites (user_id, site_id) SELECT w.id, unnest(w.sites) FROM wanted w WHERE w.had_all AND NOT w.all_sites ON CONFLICT DO NOTHING
), changed AS (
    UPDATE users u
    SET role = w.role, all_sites = w.had_all AND w.all_sites, password_hash = w.password_hash, totp_sealed = w.totp_sealed,
        recovery_hashes = w.recovery_hashes, generation = u.generation + 1, link_hash = NULL, link_expires_at = NULL
    FROM wanted w
    WHERE u.id = w.id AND (u.role, u.all_sites, u.password_hash, u.totp_sealed, u.recovery_hashes)
        IS DISTINCT FROM (w.role, w.had_all AND w.all_sites, w.password_hash, w.totp_sealed, w.recovery_hashes)
    RETURNING u.id
)
SELECT (EXISTS (SELECT FROM taken) OR EXISTS (SELECT FROM changed))::boolean;

-- name: TokenNarrow :one
WITH wanted AS (
    SELECT t.id, t.all_sites AS had_all, lesser_role(t.role, a.access->>'role') AS role, (a.access->'all_sites')::boolean AS all_sites,
           ARRAY(SELECT s.id FROM sites s WHERE jsonb_exists(a.access->'sites', s.slug)) AS sites
    FROM tokens t, (SELECT @access::jsonb AS access) a WHERE t.id = @id::int
), taken AS (
    DELETE FROM token_sites m USING wanted w WHERE m.token_id = w.id AND NOT w.all_sites AND m.site_id <> ALL (w.sites) RETURNING m.site_id
), kept AS (
    INSERT INTO token_sites (token_id, site_id) SELECT w.id, unnest(w.sites) FROM wanted w WHERE w.had_all AND NOT w.all_sites ON CONFLICT DO NOTHING
), changed AS (
    UPDATE tokens t SET role = w.role, all_sites = w.had_all AND w.all_sites FROM wanted w
    WHERE t.id = w.id AND (t.role, t.all_sites) IS DISTINCT FROM (w.role, w.had_all AND w.all_sites)
    RETURNING t.id
)
SELECT (EXISTS (SELECT FROM taken) OR EXISTS (SELECT FROM changed))::boolean;

-- name: TokenTermNarrow :execrows
UPDATE tokens SET expires_at = to_timestamp((@access::jsonb->>'expires_at')::float8), warn_at = to_timestamp((@access::jsonb->>'warn_at')::float8)
WHERE id = @id AND to_timestamp((@access::jsonb->>'expires_at')::float8) < coalesce(expires_at, 'infinity');

-- name: RuleAccounts :many
SELECT rule_account(value)::text AS account, id, value, role FROM sso_rules ORDER BY id;

-- It leaves the role and the sites that both the database and the record allow. Regions that now give more become a list of sites.
-- name: RuleNarrow :execrows
WITH seen AS (
    SELECT s.id, jsonb_exists(@access::jsonb->'sites', s.slug) AS allowed FROM sso_rules r, sites s
    WHERE r.id = @id::int AND (r.all_sites OR s.id = ANY (r.sites) OR s.id IN (SELECT m.site_id FROM site_regions m WHERE m.region_id = ANY (r.regions)))
), wanted AS (
    SELECT r.id, lesser_role(r.role, @access::jsonb->>'role') AS role,
           NOT (@access::jsonb->'all_sites')::boolean
               AND (r.all_sites OR EXISTS (SELECT FROM seen WHERE NOT allowed) OR NOT to_jsonb(r.regions) <@ (@access::jsonb->'regions')) AS fewer
    FROM sso_rules r WHERE r.id = @id::int
)
UPDATE sso_rules r SET role = w.role, all_sites = r.all_sites AND NOT w.fewer,
    sites = CASE WHEN w.fewer THEN ARRAY(SELECT seen.id FROM seen WHERE allowed ORDER BY 1) ELSE r.sites END,
    regions = CASE WHEN w.fewer THEN '{}' ELSE r.regions END
FROM wanted w WHERE r.id = w.id AND (w.fewer OR w.role <> r.role);

-- name: ProviderSecretRenew :exec
UPDATE sso_providers SET secret_sealed = @secret_sealed, secret_expires = @secret_expires WHERE in_use;

-- name: ErasureRestore :exec
INSERT INTO erasures (alias, digests, sealed_key, erased_at, erased_by, restored)
VALUES (@alias, @digests, @sealed_key, @erased_at, @erased_by, 'calls')
ON CONFLICT (alias) DO UPDATE SET erased_at = excluded.erased_at, erased_by = excluded.erased_by, finished = false, due = true, restored = 'calls';
