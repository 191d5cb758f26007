-- name: ClosureList :many
SELECT id, coalesce(site_id, 0)::int AS site_id, reason, first_day, from_minute, last_day, to_minute, yearly
FROM closures ORDER BY first_day, from_minute, id;

-- name: ClosureAdd :exec
INSERT INTO closures (site_id, reason, first_day, from_minute, last_day, to_minute, yearly)
VALUES (nullif(@site_id::int, 0), @reason, @first_day, @from_minute, @last_day, @to_minute, @yearly);

-- name: ClosureRemove :exec
DELETE FROM closures WHERE id = $1;
