-- name: RejectionAdd :exec
INSERT INTO rejections AS r (minute, source_id, cause, deliveries, detail) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (minute, source_id, cause) DO UPDATE SET deliveries = r.deliveries + excluded.deliveries, detail = excluded.detail;

-- name: RejectionList :many
SELECT source_id, cause, sum(deliveries)::bigint AS deliveries,
       min(minute)::timestamptz AS first_at, max(minute)::timestamptz AS last_at,
       ((array_agg(detail ORDER BY minute DESC))[1])::text AS detail
FROM rejections WHERE minute >= @since
GROUP BY source_id, cause;

-- name: BacklogSampleAdd :exec
INSERT INTO backlog_samples AS s (minute, depth, live_depth, age_ms) VALUES ($1, $2, $3, $4)
ON CONFLICT (minute) DO UPDATE
SET depth = greatest(s.depth, excluded.depth), live_depth = greatest(s.live_depth, excluded.live_depth),
    age_ms = greatest(s.age_ms, excluded.age_ms);

-- name: BacklogSampleList :many
SELECT * FROM backlog_samples WHERE minute >= @from_at AND minute < @to_at;

-- name: TrafficList :many
SELECT minute, accepted, repeated, rejected, refused, replies FROM traffic WHERE minute >= @from_at AND minute < @to_at;

-- Naming the sources lets it use the primary key, since it runs every second.
-- name: TrafficReplies :many
SELECT source_id, replies FROM traffic WHERE source_id = ANY (@source_ids::int[]) AND minute >= @since;

-- name: StatisticsPrune :exec
WITH samples AS (DELETE FROM backlog_samples s WHERE s.minute < @before),
     counts AS (DELETE FROM traffic t WHERE t.minute < @before)
DELETE FROM rejections r WHERE r.minute < @before;

-- The newest event is asked for as in EventIDs, and for the same reason.
-- name: RejectionRunAdd :exec
INSERT INTO rejection_runs AS r (source_id, after_event_id, secrets_hash, first_at, deliveries, cause)
SELECT s.id, coalesce((SELECT e.id FROM events e WHERE e.source_id = ANY (ARRAY[s.id]) AND e.origin = 'webhook' ORDER BY e.source_id DESC, e.id DESC LIMIT 1), 0),
       sha256(coalesce(s.sealed, '')), @first_at, @deliveries, @cause
FROM sources s WHERE s.id = @source_id
ON CONFLICT (source_id) DO UPDATE
SET first_at   = CASE WHEN (r.after_event_id, r.secrets_hash) = (excluded.after_event_id, excluded.secrets_hash) THEN r.first_at ELSE excluded.first_at END,
    deliveries = CASE WHEN (r.after_event_id, r.secrets_hash) = (excluded.after_event_id, excluded.secrets_hash) THEN r.deliveries ELSE 0 END + excluded.deliveries,
    after_event_id = excluded.after_event_id, secrets_hash = excluded.secrets_hash, cause = excluded.cause;

-- name: RejectionRunList :many
SELECT r.source_id, r.first_at, r.deliveries, r.cause
FROM rejection_runs r JOIN sources s ON s.id = r.source_id
WHERE r.secrets_hash = sha256(s.sealed) AND r.after_event_id = coalesce(
    (SELECT e.id FROM events e WHERE e.source_id = ANY (ARRAY[s.id]) AND e.origin = 'webhook' ORDER BY e.source_id DESC, e.id DESC LIMIT 1), 0);

-- name: WebhooksNewest :many
SELECT n.head, n.body
FROM (SELECT e.head, e.body FROM events e WHERE e.source_id = ANY (ARRAY[sqlc.arg(source_id)::int]) AND e.origin = 'webhook'
      ORDER BY e.source_id DESC, e.id DESC LIMIT @max_rows::int) n
WHERE octet_length(n.body) <= @max_bytes::int;
