-- name: IgnoredOf :many
SELECT * FROM ignored_numbers WHERE number = ANY (@numbers::text[]) ORDER BY marked_at, id;

-- name: IgnoredByID :many
SELECT * FROM ignored_numbers WHERE id = ANY (@ids::int[]) ORDER BY id;

-- name: IgnoredAt :one
SELECT EXISTS (SELECT FROM ignored_numbers WHERE site_id IS NULL OR site_id = ANY (@site_ids::int[]));

-- name: IgnoredOthersCount :one
SELECT count(DISTINCT number) FROM ignored_numbers WHERE number <> @number;

-- Each mark with its number's latest call at the given sites, or else the nil id.
-- The conditions on `calls` repeat those of calls_by_caller.
-- name: IgnoredList :many
SELECT sqlc.embed(i), coalesce((
    SELECT c.id FROM calls c
    WHERE (CASE WHEN c.direction = 'inbound' THEN c.from_number ELSE c.to_number END) = i.number
      AND c.direction <> 'internal' AND (c.outcome <> '' OR c.state = 'talking') AND c.site_id = ANY (@site_ids::int[])
    ORDER BY c.started_at DESC LIMIT 1), '00000000-0000-0000-0000-000000000000')::uuid AS last_call
FROM ignored_numbers i WHERE i.site_id IS NULL OR i.site_id = ANY (@site_ids::int[])
ORDER BY i.marked_at DESC, i.number, i.id;

-- name: IgnoredSet :exec
INSERT INTO ignored_numbers (number, site_id, reason, marked_by, marked_at)
SELECT @number, nullif(unnest(@site_ids::int[]), 0), @reason, @marked_by, @marked_at
ON CONFLICT (number, coalesce(site_id, 0)) DO UPDATE SET reason = excluded.reason, marked_by = excluded.marked_by, marked_at = excluded.marked_at;

-- name: IgnoredRemove :exec
DELETE FROM ignored_numbers WHERE id = ANY (@ids::int[]);
