-- Where each source's queues and people have lately had calls. Each site's newest are enough, and keep this quick for a board.
-- name: CallSitesOfStaff :many
SELECT c.source_id, c.queue, c.agent, s.id::int AS site_id, max(c.started_at)::timestamptz AS last_at
FROM (SELECT unnest(@site_ids::int[]) AS id) s
CROSS JOIN LATERAL (
    SELECT n.source_id, n.queue, n.agent, n.started_at FROM calls n
    WHERE n.site_id = s.id AND n.started_at >= @since::timestamptz AND n.direction = 'inbound'
    ORDER BY n.started_at DESC LIMIT 1000
) c
WHERE c.source_id = ANY (@source_ids::int[]) AND (c.queue <> '' OR c.agent <> '')
GROUP BY 1, 2, 3, 4;
