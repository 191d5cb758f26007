-- Throughout, a live call past its expiry reads as unknown, and each site comes
-- with its own bounds, because a day begins at a different instant in each zone.

-- Inbound calls counted by site, slot, outcome and band of wait. Everything in
-- report.Figures is a sum over these rows. A site comes once for each target that it had.
-- The calls of a number that is not a patient's have the outcome 'ignored'.
-- name: CallsTally :many
SELECT w.site_id::int AS site_id, t.slot, t.outcome, t.band, t.in_target, t.short, t.calls, t.wait_sum, t.talks, t.talk_sum
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at,
             unnest(@targets::int[]) AS target_s, unnest(@shorts::int[]) AS short_s) w,
LATERAL (
    SELECT (CASE WHEN @slot_s::int = 0 THEN 0 ELSE floor(date_part('epoch', c.started_at - w.from_at) / @slot_s::int) END)::int AS slot,
           (CASE WHEN (c.site_id, c.from_number) IN (SELECT i.site_id, i.number FROM ignored_at_sites i) THEN 'ignored'
                 WHEN c.expires_at <= @now::timestamptz THEN 'unknown' ELSE c.outcome END)::text AS outcome,
           coalesce(width_bucket(c.wait_s, @band_edges::int[]), -1)::int AS band,
           count(*) FILTER (WHERE c.wait_s <= w.target_s) AS in_target,
           count(*) FILTER (WHERE c.wait_s < w.short_s) AS short,
           count(*) AS calls, coalesce(sum(c.wait_s), 0)::bigint AS wait_sum,
           count(c.talk_s) AS talks, coalesce(sum(c.talk_s), 0)::bigint AS talk_sum
    FROM calls c
    WHERE c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at AND c.direction = 'inbound'
    GROUP BY 1, 2, 3
) t;

-- name: CallFacts :many
SELECT f.call_id, f.event_id, f.facts, e.origin FROM facts f JOIN events e ON e.id = f.event_id
WHERE f.call_id = ANY (@call_ids::uuid[]) ORDER BY f.event_id;
