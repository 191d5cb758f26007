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

-- name: StatusPrune :exec
WITH samples AS (DELETE FROM backlog_samples s WHERE s.minute < @before)
DELETE FROM rejections r WHERE r.minute < @before;

-- Readings are dated by the database, since our own clock is what is in doubt.
-- name: ClockReadingSet :exec
INSERT INTO clock_readings (source_id, read_at, ahead_ms) VALUES ($1, now(), $2)
ON CONFLICT (source_id) DO UPDATE SET read_at = excluded.read_at, ahead_ms = excluded.ahead_ms;

-- name: ClockReadingList :many
SELECT source_id, ahead_ms, (extract(epoch FROM clock_timestamp() - read_at) * 1000)::bigint AS age_ms
FROM clock_readings WHERE read_at BETWEEN now() - interval '1 hour' AND clock_timestamp();

-- The fingerprint is the same for all who use this database, and differs for a
-- restored copy of it, which no stored id would.
-- name: DatabaseDescribe :one
SELECT clock_timestamp()::timestamptz AS now,
       encode(sha256(convert_to(extract(epoch FROM pg_postmaster_start_time())::text || current_database(), 'UTF8')), 'hex')::text AS fingerprint;

-- name: DatabaseStanding :one
SELECT EXISTS (SELECT FROM duties WHERE name = 'incidents') AS ever_served,
       EXISTS (SELECT FROM duties d WHERE d.name = 'incidents' AND d.until > @now AND d.until > d.renewed_at) AS serving,
       current_setting('transaction_read_only')::boolean AS read_only,
       current_setting('server_version')::text AS version;

-- name: IncidentsDuring :many
SELECT * FROM incidents WHERE started_at < @to_at AND (ended_at IS NULL OR ended_at > @from_at::timestamptz);

-- A call counts if any of it fell in the incident; four hours is the longest
-- that one stays live.
-- name: IncidentRecoveries :many
SELECT i.id,
       (SELECT count(*) FROM calls c
        WHERE c.site_id = ANY (CASE WHEN i.site_id = 0 THEN ARRAY(SELECT s.id FROM sites s) || 0 ELSE ARRAY[i.site_id] END)
          AND c.started_at >= i.started_at - interval '4 hours' AND c.started_at < coalesce(i.ended_at, 'infinity')
          AND coalesce(c.ended_at, c.started_at) >= i.started_at AND c.recovered AND i.source_id IN (0, c.source_id)) AS calls
FROM incidents i WHERE i.id = ANY (@ids::bigint[]);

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
