-- One row a site, with no more of its waiting callers than a board shows: this
-- runs many times a second, over thousands of calls on a busy morning.
-- name: CallsLive :many
SELECT site_id, count(*) FILTER (WHERE state = 'talking') AS talking,
       (array_agg(coalesce(waiting_since, started_at)) FILTER (WHERE state = 'waiting'))::timestamptz[] AS sinces,
       (array_agg(expires_at) FILTER (WHERE state = 'waiting'))::timestamptz[] AS expiries,
       (array_agg(queue) FILTER (WHERE state = 'waiting'))::text[] AS queues,
       (array_agg(from_number) FILTER (WHERE state = 'waiting'))::text[] AS froms,
       (array_agg(to_number) FILTER (WHERE state = 'waiting'))::text[] AS tos
FROM calls
WHERE expires_at > @now::timestamptz AND state IN ('waiting', 'talking') AND direction = 'inbound'
GROUP BY site_id;

-- Those of the given sites whose newest calls include one that a provider queued.
-- name: SitesQueueingAt :many
SELECT s.id::int AS site_id
FROM (SELECT unnest(@site_ids::int[]) AS id) s
WHERE EXISTS (
    SELECT FROM (SELECT c.queue, c.source_id FROM calls c
                 WHERE c.site_id = s.id AND c.direction = 'inbound' ORDER BY c.started_at DESC LIMIT @recent::int) newest
    WHERE newest.queue <> '' AND newest.source_id IN (SELECT src.id FROM sources src WHERE src.provider = @provider)
);

-- This and the next are read only for sites whose own page is open.
-- name: CallsTalking :many
SELECT site_id, direction, agent, queue, from_number, to_number, answered_at
FROM calls
WHERE expires_at > @now::timestamptz AND state = 'talking' AND site_id = ANY (@site_ids::int[])
ORDER BY answered_at, id;

-- name: QueuesSince :many
SELECT w.site_id::int AS site_id, c.queue,
       count(*) FILTER (WHERE c.outcome = 'answered') AS answered,
       count(*) FILTER (WHERE c.outcome = 'abandoned') AS abandoned
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w
JOIN calls c ON c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at
WHERE c.direction = 'inbound' AND (c.queue <> '' OR c.outcome IN ('answered', 'abandoned'))
  AND NOT ((c.site_id, c.from_number) IN (SELECT i.site_id, i.number FROM ignored_at_sites i))
GROUP BY 1, 2;
