-- Where each source's queues and people have lately had calls.
-- name: CallSitesOfStaff :many
SELECT c.source_id, c.queue, c.agent, c.site_id, max(c.started_at)::timestamptz AS last_at
FROM calls c
WHERE c.site_id = ANY (@site_ids::int[]) AND c.started_at >= @since::timestamptz AND c.direction = 'inbound'
  AND c.source_id = ANY (@source_ids::int[]) AND (c.queue <> '' OR c.agent <> '')
GROUP BY 1, 2, 3, 4;
