-- name: CustodyPeriodsSave :exec
INSERT INTO custody_periods AS p (instance, kind, started_at, ended_at, stopped)
SELECT @instance, unnest(@kinds::text[]), unnest(@started_ats::timestamptz[]), unnest(@ended_ats::timestamptz[]), unnest(@stoppeds::boolean[])
ON CONFLICT (instance, kind, started_at) DO UPDATE SET ended_at = greatest(p.ended_at, excluded.ended_at), stopped = excluded.stopped;

-- The last run to end before the period comes too, since the time after it may be a gap.
-- name: CustodyPeriodsDuring :many
SELECT p.* FROM custody_periods p
WHERE p.ended_at >= coalesce((SELECT max(b.ended_at) FROM custody_periods b WHERE b.kind = 'ran' AND b.ended_at <= @from_at), @from_at)
  AND (p.kind = 'ran' OR p.started_at < @to_at)
ORDER BY p.started_at;

-- A refusal matters only within an outage. Strangers can cause others, so those are not kept.
-- name: CustodyRefusalsPrune :exec
DELETE FROM custody_periods p
WHERE p.kind = 'refused' AND p.ended_at < @before AND NOT EXISTS (
    SELECT FROM incidents i WHERE i.code IN ('database', 'unproven') AND i.started_at <= p.ended_at AND coalesce(i.ended_at >= p.started_at, true));

-- Calls whose last known state is waiting, and whose end we will not or may not hear of. A call
-- expires `expiry_s` after its last event. A provider's record may end one without saying how.
-- name: CallsLastSeenWaiting :many
WITH wanted AS (
    SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at
), gaps AS (
    SELECT unnest(@gap_site_ids::int[]) AS site_id, unnest(@gap_froms::timestamptz[]) AS from_at, unnest(@gap_tos::timestamptz[]) AS to_at
)
SELECT c.id FROM calls c JOIN wanted w ON w.site_id = c.site_id
WHERE c.expires_at IS NOT NULL AND c.state = 'waiting' AND c.direction = 'inbound'
  -- Hidden from the planner, which would read each site's whole period instead of the few live calls.
  AND coalesce(c.started_at >= w.from_at AND c.started_at < w.to_at, false)
  AND (c.expires_at <= @now::timestamptz OR EXISTS (
      SELECT FROM gaps g WHERE g.site_id = c.site_id AND c.expires_at - make_interval(secs => sqlc.arg(expiry_s)::int) < g.to_at))
UNION
SELECT c.id FROM gaps g JOIN wanted w ON w.site_id = g.site_id
JOIN calls c ON c.site_id = g.site_id
    AND c.started_at >= greatest(w.from_at, g.from_at - make_interval(secs => sqlc.arg(expiry_s)::int)) AND c.started_at < least(w.to_at, g.to_at)
WHERE c.direction = 'inbound' AND c.outcome = 'unknown' AND NOT c.recovered AND c.answered_at IS NULL
  AND c.waiting_since < g.to_at AND c.ended_at > g.from_at;
