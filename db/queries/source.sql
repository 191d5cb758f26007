-- name: SourceList :many
SELECT id, name, provider, sealed, created_at FROM sources WHERE removed_at IS NULL ORDER BY name;

-- name: SourceAdd :one
INSERT INTO sources (name, provider, sealed, created_at) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: SourceSeal :exec
UPDATE sources SET sealed = $2 WHERE id = $1;

-- name: SourceRemove :exec
UPDATE sources SET sealed = NULL, removed_at = @now::timestamptz WHERE id = @id;
