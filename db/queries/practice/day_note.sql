-- name: DayNoteList :many
SELECT * FROM day_notes WHERE site_id = ANY (@site_ids::int[]) AND day >= @first_day AND day <= @last_day ORDER BY day, site_id, id;

-- name: DayNoteByID :many
SELECT * FROM day_notes WHERE id = @id;

-- name: DayNoteAdd :execrows
INSERT INTO day_notes (site_id, day, note, written_by, written_at)
SELECT @site_id::int, @day::date, @note::text, @written_by::text, @written_at::timestamptz
WHERE (SELECT count(*) FROM day_notes n WHERE n.site_id = @site_id::int AND n.day = @day::date) < @most::int;

-- name: DayNoteChange :execrows
UPDATE day_notes SET note = @note, written_by = @written_by, written_at = @written_at WHERE id = @id;

-- name: DayNoteDelete :exec
DELETE FROM day_notes WHERE id = @id;
