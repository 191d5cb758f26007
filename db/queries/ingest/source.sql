-- name: SourceList :many
SELECT id, name, provider, sealed, created_at FROM sources WHERE removed_at IS NULL ORDER BY name;

-- name: SourceListWithRemoved :many
SELECT id, name, provider, sealed, created_at, removed_at, changed_at FROM sources
WHERE provider <> 'import' ORDER BY removed_at IS NOT NULL, name, id;

-- name: SourceAdd :one
INSERT INTO sources (name, provider, sealed, created_at) VALUES ($1, $2, $3, $4) RETURNING id;

-- changed_at rises even if the clock has been set back.
-- name: SourceSeal :exec
UPDATE sources SET sealed = $2, changed_at = greatest(clock_timestamp(), changed_at + interval '1 microsecond') WHERE id = $1;

-- name: SourceRemove :exec
UPDATE sources SET sealed = NULL, removed_at = @now::timestamptz, changed_at = greatest(clock_timestamp(), changed_at + interval '1 microsecond')
WHERE id = @id;

-- name: SourceCatchUp :exec
WITH changed AS (
    UPDATE sources s SET sealed = @sealed, removed_at = @removed_at, changed_at = @changed_at
    WHERE s.id = @id AND s.removed_at IS NULL AND s.changed_at < @changed_at RETURNING s.id
)
UPDATE settings SET revision = revision + 1 WHERE EXISTS (SELECT FROM changed);

-- It keeps its number unless another source has that by now. Of two instances
-- that bring back one source, the second meets a conflict.
-- name: SourceBringBack :exec
WITH counter AS (
    SELECT setval(c.name, greatest(@id::int, nextval(c.name))) AS unused FROM pg_get_serial_sequence('sources', 'id') AS c (name)
), added AS (
    INSERT INTO sources (id, name, provider, sealed, created_at, removed_at, changed_at) OVERRIDING SYSTEM VALUE
    SELECT CASE WHEN counter.unused > @id::int AND EXISTS (SELECT FROM sources s WHERE s.id = @id::int) THEN counter.unused ELSE @id::int END,
           @name, @provider, @sealed, @created_at, @removed_at, @changed_at
    FROM counter WHERE NOT EXISTS (SELECT FROM sources s WHERE s.name = @name AND s.created_at = @created_at)
    ON CONFLICT DO NOTHING RETURNING id
)
UPDATE settings SET revision = revision + 1 WHERE EXISTS (SELECT FROM added);

-- name: SourceByName :one
SELECT id FROM sources WHERE provider = @provider AND name = @name
ORDER BY id = @preferred_id::int DESC, removed_at IS NULL DESC, id DESC LIMIT 1;

-- name: SourceAddRemoved :one
INSERT INTO sources (name, provider, created_at, removed_at) VALUES (@name, @provider, @at::timestamptz, @at::timestamptz) RETURNING id;

-- It names only columns that every release has.
-- name: SourceExists :one
SELECT EXISTS (SELECT FROM sources WHERE name = @name AND created_at = @created_at);

-- name: SourceNames :many
SELECT id, name, provider FROM sources;
