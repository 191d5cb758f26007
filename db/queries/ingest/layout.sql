-- name: LayoutList :many
SELECT l.*, coalesce((
    SELECT i.file_name FROM imports i WHERE i.layout_id = l.id AND i.started_at = l.confirmed_at ORDER BY i.id LIMIT 1), '')::text AS file_name
FROM import_layouts l ORDER BY l.confirmed_at DESC, l.id DESC;

-- name: LayoutSave :one
INSERT INTO import_layouts (header_hash, mapping, confirmed_at, confirmed_by) VALUES ($1, $2, $3, $4)
ON CONFLICT (header_hash) DO UPDATE SET mapping = excluded.mapping,
    confirmed_at = excluded.confirmed_at, confirmed_by = excluded.confirmed_by, doubted = false
RETURNING id;

-- name: LayoutNoteUse :exec
UPDATE imports SET layout_id = @layout_id::bigint WHERE id = @import_id;

-- name: LayoutDoubt :exec
UPDATE import_layouts SET doubted = true
WHERE id = (SELECT i.layout_id FROM imports i WHERE i.id = @import_id AND i.undone_at IS NULL);

-- name: LayoutForget :execrows
DELETE FROM import_layouts WHERE id = $1;

-- name: DraftAdd :exec
WITH crowded AS (
    DELETE FROM import_drafts d WHERE d.id IN (
        SELECT o.id FROM import_drafts o WHERE o.owner = @owner ORDER BY o.until DESC OFFSET @others_kept::int)
)
INSERT INTO import_drafts (id, owner, until, file_name, sealed, choices) VALUES (@id, @owner, @until, @file_name, @sealed, @choices);

-- name: DraftGet :one
SELECT * FROM import_drafts WHERE id = @id AND owner = @owner AND until > @now::timestamptz;

-- name: DraftChoose :exec
UPDATE import_drafts SET choices = @choices, revision = revision + 1 WHERE id = @id;

-- name: DraftDelete :exec
DELETE FROM import_drafts WHERE id = @id AND owner = @owner;

-- name: DraftsPrune :exec
DELETE FROM import_drafts WHERE until <= @now::timestamptz;

-- name: DraftsDeleteAll :exec
DELETE FROM import_drafts;
