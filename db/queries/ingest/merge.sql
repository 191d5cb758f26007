-- The newest go first, since the board and the call-back list are made of them. A call that a worker holds is left
-- for the next round, so this never waits for one. It gives what Directory.FormerSite gives a call that is folded again.
-- name: MergeMoveCalls :execrows
WITH locked AS MATERIALIZED (
    SELECT l.id FROM calls l WHERE l.site_id = @site_id::int ORDER BY l.started_at DESC LIMIT @max_calls::int FOR UPDATE SKIP LOCKED
)
UPDATE calls c
SET site_id = @into_site_id::int, former_site_id = coalesce(c.former_site_id, CASE WHEN c.started_at < @merged_at::timestamptz THEN @site_id::int END)
WHERE c.id = ANY (ARRAY(SELECT id FROM locked));

-- name: MergeCallsLeft :one
SELECT EXISTS (SELECT FROM calls WHERE site_id = @site_id);

-- name: MergeCounts :one
SELECT (SELECT count(*) FROM calls c WHERE c.site_id = @site_id::int) AS calls,
       (SELECT count(*) FROM callback_actions a WHERE a.site_id = @site_id::int) AS actions,
       (SELECT count(*) FROM day_notes n WHERE n.site_id = @site_id::int) AS day_notes,
       (SELECT count(DISTINCT p.patient) FROM patient_numbers p WHERE p.site_id = @site_id::int) AS patients,
       (SELECT count(*) FROM ignored_numbers i WHERE i.site_id = @site_id::int) AS ignored_numbers,
       (SELECT count(*) FROM ignored_at_sites i JOIN calls c ON reverse(c.from_number) = reverse(i.number) AND c.direction = 'inbound'
        WHERE i.site_id IN (@site_id::int, @into_site_id::int) AND c.site_id IN (@site_id::int, @into_site_id::int)
          AND (c.site_id, c.from_number) NOT IN (SELECT k.site_id, k.number FROM ignored_at_sites k)) AS newly_ignored;
