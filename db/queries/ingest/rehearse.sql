-- Calls that were going on during some stretches of time.
-- name: CallsDuring :many
WITH sought AS (
    SELECT unnest(@from_ats::timestamptz[]) AS from_at, unnest(@to_ats::timestamptz[]) AS to_at
)
SELECT DISTINCT c.id FROM sought s CROSS JOIN LATERAL (
    SELECT n.id FROM calls n
    WHERE n.site_id = ANY (@site_ids::int[]) AND n.started_at >= s.from_at - interval '4 hours' AND n.started_at <= s.to_at
      AND coalesce(n.ended_at, 'infinity') >= s.from_at
    OFFSET 0 -- Keeps it one search of the index for each stretch of time.
) c;
