-- The list of calls itself is put together in internal/insight/report/pick.go.

-- When the first and last of some sites' calls in a range began. No row if there are none.
-- name: CallsSpan :many
SELECT min(c.first)::timestamptz AS first, max(c.last)::timestamptz AS last
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (
    SELECT min(started_at) AS first, max(started_at) AS last FROM calls
    WHERE calls.site_id = w.site_id AND started_at >= w.from_at AND started_at < w.to_at
) c
HAVING count(c.first) > 0;

-- name: CallsNames :one
SELECT (array_agg(DISTINCT c.queue) FILTER (WHERE c.queue <> ''))::text[] AS queues,
       (array_agg(DISTINCT c.agent) FILTER (WHERE c.agent <> ''))::text[] AS agents
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (
    SELECT queue, agent FROM calls
    WHERE calls.site_id = w.site_id AND started_at >= w.from_at AND started_at < w.to_at
    ORDER BY started_at DESC LIMIT @per_site::int
) c;
