-- name: CoverageIncidents :many
SELECT i.code, i.site_id, i.source_id, i.started_at, i.ended_at,
       (i.code = 'unreadable' AND EXISTS (
           SELECT FROM pending p JOIN events e ON e.id = p.event_id
           WHERE p.last_error IS NOT NULL AND e.source_id = i.source_id AND e.received_at <= i.ended_at
       ))::boolean AS unread
FROM incidents i
WHERE i.started_at < @to_at AND (i.ended_at IS NULL OR i.ended_at > @from_at::timestamptz)
ORDER BY i.started_at, i.id;

-- Each source that listens for a site, as opposed to files that were imported for it.
-- name: CoverageSources :many
SELECT served.site_id, s.id AS source_id, s.created_at, s.removed_at,
       coalesce(r.backfilled_to, '0001-01-01Z')::timestamptz AS swept_from,
       coalesce(r.swept_to, '0001-01-01Z')::timestamptz AS swept_to
FROM (SELECT f.site_id, f.source_id FROM feeds f UNION SELECT n.site_id, n.source_id FROM source_sites n) served
JOIN sources s ON s.id = served.source_id
LEFT JOIN reconciliation r ON r.source_id = s.id
WHERE s.provider <> 'import';

-- Those that reach back before their source was added count for any period, since they decide when its record begins.
-- name: CoverageSweeps :many
SELECT source_id, from_at, to_at, (error = '' AND (cause <> 'backfill' OR listed > 0))::boolean AS worked,
       (cause IN ('scheduled', 'backfill'))::boolean AS routine, coalesce(forgotten_to, '0001-01-01Z')::timestamptz AS forgotten_to,
       max(started_at)::timestamptz AS started_at
FROM telling_sweeps w
WHERE w.from_at < @to_at AND w.to_at > @from_at OR w.from_at < (SELECT s.created_at FROM sources s WHERE s.id = w.source_id)
GROUP BY 1, 2, 3, 4, 5, 6;

-- name: CoverageFirstCalls :many
SELECT w.site_id::int AS site_id, oldest.started_at
FROM (SELECT unnest(@site_ids::int[]) AS site_id) w,
LATERAL (SELECT c.started_at FROM calls c WHERE c.site_id = w.site_id ORDER BY c.started_at LIMIT 1) oldest;

-- The first and last call of each of the given days that has one. The days come as
-- instants, because PostgreSQL may not know a site's zone.
-- name: CoverageDays :many
SELECT w.site_id::int AS site_id, oldest.started_at AS first_at, newest.started_at AS last_at
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (SELECT c.started_at FROM calls c WHERE c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at
         ORDER BY c.started_at LIMIT 1) oldest,
LATERAL (SELECT c.started_at FROM calls c WHERE c.site_id = w.site_id AND c.started_at >= oldest.started_at AND c.started_at < w.to_at
         ORDER BY c.started_at DESC LIMIT 1) newest;

-- The days, as 2006-01-02, of the first and last call that each imported file added to each site.
-- Once an earlier file is undone, the calls that both brought are this one's too.
-- name: CoverageFiles :many
SELECT (added ->> 'site')::text AS site, (added ->> 'from')::text AS first_day, (added ->> 'to')::text AS last_day
FROM imports i, jsonb_path_query(coalesce(
    CASE WHEN EXISTS (SELECT FROM imports u WHERE u.id < i.id AND u.undone_at >= i.started_at) THEN i.summary -> 'brought_by_site' END,
    i.summary -> 'added_by_site'), '$[*] ? (@.from != @.to)') AS added
WHERE i.undone_at IS NULL;
