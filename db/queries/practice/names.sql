-- name: NameList :many
SELECT kind, id, own_name, ''::text AS listed_name, 0::int AS source_id FROM names
UNION ALL
SELECT kind, id, '', name, source_id FROM listed_names;

-- name: NameSet :exec
INSERT INTO names (kind, id, own_name) VALUES ($1, $2, $3)
ON CONFLICT (kind, id) DO UPDATE SET own_name = excluded.own_name;

-- Keeps each source's latest name for an id, whatever order they come in. Workers hold the advisory lock
-- that RevisionRaise takes, and a name places no call, so the revision rises here without it.
-- name: NamesRecord :exec
WITH told AS (
    SELECT DISTINCT ON (t.kind, t.id, t.source_id) t.kind, t.id, t.source_id, t.name, t.at
    FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@ids::text[]) AS id, unnest(@source_ids::int[]) AS source_id,
                 unnest(@names::text[]) AS name, unnest(@ats::timestamptz[]) AS at) t
    ORDER BY t.kind, t.id, t.source_id, t.at DESC, t.name DESC
), stored AS (
    INSERT INTO listed_names AS n (kind, id, source_id, name, at) SELECT told.kind, told.id, told.source_id, told.name, told.at FROM told
    ON CONFLICT (kind, id, source_id) DO UPDATE SET name = excluded.name, at = excluded.at
    WHERE (excluded.at, excluded.name) > (n.at, n.name)
    RETURNING n.kind, n.id, n.source_id, n.name
)
UPDATE settings SET revision = revision + 1
WHERE 0 < (SELECT count(*) FROM stored s WHERE NOT EXISTS (
    SELECT FROM listed_names o WHERE o.kind = s.kind AND o.id = s.id AND o.source_id = s.source_id AND o.name = s.name
));
