-- The agents and queues of each site's latest calls.
-- name: NamesSeen :many
WITH pairs AS (
    SELECT w.site_id::int AS site_id, c.agent, c.queue, count(*) AS calls, max(c.started_at) AS last_at
    FROM (SELECT unnest(@site_ids::int[]) AS site_id) w,
    LATERAL (SELECT agent, queue, started_at FROM calls WHERE calls.site_id = w.site_id ORDER BY started_at DESC LIMIT @per_site::int) c
    GROUP BY 1, 2, 3
), seen AS (
    SELECT 'staff' AS kind, p.agent AS id, p.site_id, p.calls, p.last_at FROM pairs p
    UNION ALL SELECT 'queue', p.queue, p.site_id, p.calls, p.last_at FROM pairs p
)
SELECT s.kind::text AS kind, s.id::text AS id, array_agg(DISTINCT s.site_id)::int[] AS site_ids,
       sum(s.calls)::bigint AS calls, max(s.last_at)::timestamptz AS last_at
FROM seen s WHERE s.id <> '' GROUP BY 1, 2 ORDER BY 1, 2;
