-- A source's events that tell of a call, or may once they are read, in the order of their keys.
-- name: SourceCallEvents :many
SELECT e.event_key, e.body FROM events e
WHERE e.source_id = @source_id AND e.event_key > @after_key
  AND (EXISTS (SELECT FROM facts f WHERE f.event_id = e.id) OR EXISTS (SELECT FROM pending p WHERE p.event_id = e.id AND p.lane <> 2))
ORDER BY e.event_key LIMIT @max_rows::int;

-- name: WebhooksHolding :many
SELECT e.id, e.source_id, s.name AS source, s.provider, e.body,
       ARRAY(SELECT f.call_id FROM facts f WHERE f.event_id = e.id)::uuid[] AS call_ids
FROM events e JOIN sources s ON s.id = e.source_id
WHERE e.id > @after_id AND e.id <= @up_to_id AND e.origin = 'webhook'
  AND position((@marks::bytea[])[array_position(@providers::text[], s.provider)] IN e.body) > 0;

-- Sites that these sources had reported on, and of whose calls nothing is left.
-- name: FeedsForgetEmpty :exec
DELETE FROM feeds d
WHERE d.source_id = ANY (@source_ids::int[]) AND NOT EXISTS (
    SELECT FROM calls c WHERE c.site_id = d.site_id AND c.source_id = d.source_id AND EXISTS (SELECT FROM facts f WHERE f.call_id = c.id));
