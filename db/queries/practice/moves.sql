-- name: MappingMoveList :many
SELECT * FROM mapping_moves;

-- A row's receipt may be a few microseconds after its import's start. Sites that have
-- been merged by now are one, and a row may name any of them, so the place leaves them all.
-- name: MappingMoveAdd :exec
WITH RECURSIVE left_sites AS (
    SELECT m.site_id AS id FROM mappings m WHERE m.kind = @kind::text AND m.value = @value::text AND m.site_id IS NOT NULL
    UNION SELECT CASE WHEN s.site_id = l.id THEN s.into_site_id ELSE s.site_id END
    FROM site_merges s JOIN left_sites l ON l.id IN (s.site_id, s.into_site_id)
)
INSERT INTO mapping_moves (kind, value, since, site_id, imported_by)
SELECT @kind::text, @value::text, @since::timestamptz, l.id, newest.started_at + interval '1 millisecond'
FROM left_sites l, (SELECT max(started_at) AS started_at FROM imports) newest
WHERE l.id <> ALL (@to_site_ids::int[]) AND newest.started_at IS NOT NULL;

-- A row that is left out has no places by which a change of mapping could find it.
-- name: OverlapRecheckSince :exec
INSERT INTO overlap_checks
SELECT DISTINCT overlap_period(started_at) FROM left_out_calls WHERE reason = 'overlap' AND started_at >= @since;
