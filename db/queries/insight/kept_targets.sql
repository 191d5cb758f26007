-- The calls that came with a merged site, and that its target judges otherwise than their present site's does.
-- `by_kept` says which of the two finds the answer in time, or the hang-up quick.
-- name: CallsJudgedOtherwise :many
SELECT c.site_id, c.started_at, c.outcome, c.queue, c.agent,
       (CASE WHEN c.outcome = 'answered' THEN c.wait_s <= w.kept_target_s ELSE c.wait_s < w.kept_short_s END)::boolean AS by_kept
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@former_ids::int[]) AS former_id,
             unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at,
             unnest(@targets::int[]) AS target_s, unnest(@shorts::int[]) AS short_s,
             unnest(@kept_targets::int[]) AS kept_target_s, unnest(@kept_shorts::int[]) AS kept_short_s) w
JOIN calls c ON c.former_site_id = w.former_id AND c.started_at >= w.from_at AND c.started_at < w.to_at
WHERE c.site_id = w.site_id AND c.direction = 'inbound' AND (c.expires_at IS NULL OR c.expires_at > @now::timestamptz)
  AND CASE c.outcome WHEN 'answered' THEN (c.wait_s <= w.target_s) <> (c.wait_s <= w.kept_target_s)
                     WHEN 'abandoned' THEN (c.wait_s < w.short_s) <> (c.wait_s < w.kept_short_s) END
  AND (c.site_id, c.from_number) NOT IN (SELECT i.site_id, i.number FROM ignored_at_sites i);
