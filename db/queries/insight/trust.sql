-- name: SourceHealth :many
SELECT s.id AS source_id, recent.events, recent.failed
FROM sources s
CROSS JOIN LATERAL (
    -- An event that was read once and fails only in a replay has left its call as it was.
    SELECT count(*) AS events, count(p.last_error) FILTER (WHERE NOT p.was_done) AS failed
    -- Written as in EventIDs, and for the same reason.
    FROM (SELECT e.id FROM events e WHERE e.source_id = ANY (ARRAY[s.id]) AND e.origin = 'webhook' ORDER BY e.source_id DESC, e.id DESC LIMIT @recent::int) newest
    LEFT JOIN pending p ON p.event_id = newest.id
) recent
WHERE s.removed_at IS NULL;

-- name: NoticeList :many
SELECT * FROM notices WHERE last_at >= @since ORDER BY source_id, code;

-- name: IncidentsOpen :many
SELECT * FROM incidents WHERE ended_at IS NULL;

-- name: IncidentAdd :exec
INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: IncidentEnd :exec
UPDATE incidents SET ended_at = @now::timestamptz WHERE id = @id;

-- name: IncidentsRecent :many
SELECT * FROM incidents ORDER BY ended_at IS NULL DESC, started_at DESC, id DESC LIMIT @max_rows::int OFFSET @skip::int;

-- Inbound calls in each slot of time, numbered from the Unix epoch, for
-- sites whose calls go back far enough and that have some in every week. A week
-- with none is a hole in the record, and would teach that silence is usual.
-- name: UsualCalls :many
SELECT s.id::int AS site_id, weeks.slot, weeks.calls
FROM (SELECT unnest(@site_ids::int[]) AS id) s, LATERAL (
    SELECT floor(date_part('epoch', c.started_at) / @slot_s::int)::bigint AS slot, count(*) AS calls
    FROM calls c
    WHERE c.site_id = s.id AND c.started_at >= @from_at AND c.started_at < @to_at AND c.direction = 'inbound'
    GROUP BY 1
) weeks
WHERE EXISTS (SELECT FROM calls c WHERE c.site_id = s.id AND c.started_at < @known_by)
  AND NOT EXISTS (
      SELECT FROM generate_series(sqlc.arg(from_at)::timestamptz, sqlc.arg(to_at)::timestamptz - interval '1 day', interval '7 days') w (began)
      WHERE NOT EXISTS (SELECT FROM calls c WHERE c.site_id = s.id AND c.started_at >= w.began AND c.started_at < w.began + interval '7 days'));

-- The sites that a removed source was given, or had calls for.
-- name: SitesOfRemovedSources :many
SELECT served.site_id, max(s.removed_at)::timestamptz AS removed_at
FROM (SELECT f.site_id, f.source_id FROM feeds f UNION SELECT n.site_id, n.source_id FROM source_sites n) served
JOIN sources s ON s.id = served.source_id
WHERE s.removed_at IS NOT NULL AND s.provider = ANY (@call_providers::text[])
GROUP BY served.site_id;

-- These times only ever move forward, so one that a leapt clock wrote would hide
-- every true one after it. Each goes back to what is known without it.
-- name: FutureTimesForget :exec
WITH heard AS (
    UPDATE feeds f
    SET webhook_at = CASE WHEN f.webhook_at > sqlc.arg(future)::timestamptz THEN (
            SELECT max(c.started_at) FROM calls c
            WHERE c.site_id = f.site_id AND c.started_at <= sqlc.arg(now)::timestamptz AND c.source_id = f.source_id AND NOT c.recovered) ELSE f.webhook_at END,
        confirmed_at = CASE WHEN f.confirmed_at <= @future THEN f.confirmed_at END,
        polled_at    = CASE WHEN f.polled_at <= @future THEN f.polled_at END,
        live_at      = CASE WHEN f.live_at > @future THEN @now ELSE f.live_at END,
        missed_at    = CASE WHEN f.missed_at > @future THEN @now ELSE f.missed_at END,
        missed_due   = CASE WHEN f.missed_due > @future THEN @now ELSE f.missed_due END,
        missed_since = CASE WHEN f.missed_since > @future THEN @now ELSE f.missed_since END
    WHERE greatest(f.webhook_at, f.confirmed_at, f.polled_at, f.live_at, f.missed_at) > @future
), swept AS (
    UPDATE reconciliation r SET swept_to = sqlc.arg(swept_to)::timestamptz, deep_at = '0001-01-01Z' WHERE greatest(r.swept_to, r.deep_at) > @future
), made AS (
    UPDATE sites s SET created_at = @now WHERE s.created_at > @future RETURNING s.id
)
UPDATE settings SET revision = revision + 1 WHERE EXISTS (SELECT FROM made);

-- name: PendingForgetFuture :exec
UPDATE pending p SET ready_at = least(p.ready_at, sqlc.arg(now)::timestamptz), queued_at = least(p.queued_at, @now)
WHERE p.event_id = ANY (ARRAY(
    SELECT w.event_id FROM pending w WHERE w.lane <> 2 AND greatest(w.ready_at, w.queued_at) > sqlc.arg(future)::timestamptz FOR UPDATE SKIP LOCKED));

-- name: ClockReadingList :many
SELECT source_id, ahead_ms, (extract(epoch FROM clock_timestamp() - read_at) * 1000)::bigint AS age_ms
FROM clock_readings WHERE read_at BETWEEN now() - interval '1 hour' AND clock_timestamp();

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
