-- name: RevisionGet :one
SELECT revision FROM settings;

-- Workers hold the same advisory lock, shared, while they write calls.
-- name: RevisionRaise :exec
UPDATE settings SET revision = revision + 1 FROM (SELECT pg_advisory_xact_lock(7301, 1)) AS held;

-- It keeps edits out, and lets workers go on.
-- name: RevisionKeep :exec
SELECT pg_advisory_xact_lock_shared(7301, 1);

-- name: SiteList :many
SELECT * FROM sites ORDER BY lower(name), id;

-- name: SiteAdd :one
INSERT INTO sites (slug, name, zone, hours, target_s, short_s, created_at, warn_wait_s, warn_callers, callback_tries, callback_target_min)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
RETURNING id;

-- name: SiteChange :exec
UPDATE sites SET name = $2, zone = $3, hours = $4, target_s = $5, short_s = $6, warn_wait_s = $7, warn_callers = $8,
    callback_tries = $9, callback_target_min = $10
WHERE id = $1;

-- name: EarlierTermsList :many
SELECT * FROM earlier_site_terms ORDER BY site_id, last_day;

-- name: EarlierTermsClear :exec
DELETE FROM earlier_site_terms WHERE site_id = $1;

-- name: EarlierTermsAdd :exec
INSERT INTO earlier_site_terms (site_id, last_day, hours, target_s, short_s) VALUES ($1, $2, $3, $4, $5);

-- name: SiteHasHistory :one
SELECT (EXISTS (SELECT FROM calls c WHERE c.site_id = @id) OR EXISTS (SELECT FROM callback_actions n WHERE n.site_id = @id OR n.to_site_id = @id)
    OR EXISTS (SELECT FROM site_merges m WHERE m.into_site_id = @id))::boolean;

-- name: SiteRemove :exec
WITH ended AS (
    UPDATE mappings m SET site_id = NULL, former_site_id = @id WHERE m.site_id = @id
), unheard AS (
    DELETE FROM feeds f WHERE f.site_id = @id
)
DELETE FROM sites s WHERE s.id = @id;

-- name: ShutdownList :many
SELECT site_id, since, until, planned FROM site_shutdowns ORDER BY since, id;

-- name: ShutdownBegin :exec
INSERT INTO site_shutdowns (site_id, since, planned) VALUES (@site_id, @since, @planned)
ON CONFLICT (site_id) WHERE until IS NULL DO UPDATE SET since = excluded.since, planned = excluded.planned;

-- name: ShutdownsFallDue :exec
UPDATE site_shutdowns SET planned = false WHERE planned AND since <= @now;

-- name: ShutdownEnd :exec
WITH called_off AS (
    DELETE FROM site_shutdowns p WHERE p.site_id = @site_id AND p.planned
)
UPDATE site_shutdowns s SET until = greatest(s.since, @until::timestamptz) WHERE s.site_id = @site_id AND s.until IS NULL AND NOT s.planned;

-- name: MappingList :many
SELECT id, kind, value, since, coalesce(site_id, 0)::int AS site_id, former_site_id FROM mappings ORDER BY since, id;

-- name: MappingSet :exec
WITH overruled AS (
    DELETE FROM mappings m WHERE m.kind = @kind AND m.value = @value AND m.since > @since
)
INSERT INTO mappings (kind, value, since, site_id, former_site_id)
VALUES (@kind, @value, @since, nullif(@site_id::int, 0), @former_site_id)
ON CONFLICT (kind, value, since) DO UPDATE SET site_id = excluded.site_id, former_site_id = excluded.former_site_id;

-- name: SourceSiteList :many
SELECT * FROM source_sites ORDER BY source_id, site_id;

-- name: SourceSitesSet :exec
WITH dropped AS (
    DELETE FROM source_sites s WHERE s.source_id = @source_id AND s.site_id <> ALL (coalesce(@site_ids::int[], '{}'))
)
INSERT INTO source_sites (source_id, site_id)
SELECT @source_id, unnest(@site_ids::int[])
ON CONFLICT DO NOTHING;

-- A caller id that has become one of the practice's own numbers no longer names a patient.
-- Just after the last call since `since` that names one of the places and is at another site, or else `since`.
-- name: CallsElsewhereEnd :one
SELECT coalesce(max(started_at) + interval '1 microsecond', @since::timestamptz)::timestamptz AS after_last
FROM calls WHERE places && @places::text[] AND started_at >= @since::timestamptz AND site_id NOT IN (0, @site_id::int);

-- name: RefoldByPlace :exec
INSERT INTO refolds
SELECT id FROM calls WHERE (places && @places::text[] OR 'number:' || from_number = ANY (@places::text[])) AND started_at >= @since
ON CONFLICT DO NOTHING;

-- name: ExtensionList :many
SELECT * FROM extensions;

-- name: ExtensionSet :exec
INSERT INTO extensions (id, kind, name, number, site) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (id) DO UPDATE SET kind = excluded.kind, name = excluded.name, number = excluded.number, site = excluded.site;
