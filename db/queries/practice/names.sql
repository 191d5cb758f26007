-- name: NameList :many
SELECT kind, id, own_name, listed_name FROM names;

-- name: NameSet :exec
INSERT INTO names (kind, id, own_name) VALUES ($1, $2, $3)
ON CONFLICT (kind, id) DO UPDATE SET own_name = excluded.own_name;

-- Keeps the latest name of each id, whatever order they come in. Workers hold the advisory lock
-- that RevisionRaise takes, and a name places no call, so the revision rises here without it.
-- name: NamesRecord :exec
WITH told AS (
    SELECT DISTINCT ON (t.kind, t.id) t.kind, t.id, t.name, t.at
    FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@ids::text[]) AS id, unnest(@names::text[]) AS name, unnest(@ats::timestamptz[]) AS at) t
    ORDER BY t.kind, t.id, t.at DESC, t.name DESC
), stored AS (
    INSERT INTO names AS n (kind, id, listed_name, listed_at) SELECT told.kind, told.id, told.name, told.at FROM told
    ON CONFLICT (kind, id) DO UPDATE SET listed_name = excluded.listed_name, listed_at = excluded.listed_at
    WHERE (excluded.listed_at, excluded.listed_name) > (n.listed_at, n.listed_name)
    RETURNING n.kind, n.id, n.listed_name
)
UPDATE settings SET revision = revision + 1
WHERE 0 < (SELECT count(*) FROM stored s WHERE NOT EXISTS (
    SELECT FROM names o WHERE o.kind = s.kind AND o.id = s.id AND o.listed_name = s.listed_name
));
