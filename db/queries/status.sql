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
SELECT source_id, ahead_ms FROM clock_readings WHERE read_at > now() - interval '1 hour';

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
