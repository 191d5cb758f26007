-- name: MappingMoveList :many
SELECT * FROM mapping_moves;

-- A row's receipt may be a few microseconds after its import's start.
-- name: MappingMoveAdd :exec
INSERT INTO mapping_moves (kind, value, since, site_id, imported_by)
SELECT DISTINCT m.kind, m.value, @since::timestamptz, m.site_id, newest.started_at + interval '1 millisecond'
FROM mappings m, (SELECT max(started_at) AS started_at FROM imports) newest
WHERE m.kind = @kind AND m.value = @value AND m.site_id <> @to_site_id::int AND newest.started_at IS NOT NULL;

-- A row that is left out has no places by which a change of mapping could find it.
-- name: OverlapRecheckSince :exec
INSERT INTO overlap_checks
SELECT DISTINCT overlap_period(started_at) FROM left_out_calls WHERE reason = 'overlap' AND started_at >= @since;
