-- By call as well as by number, since a replay may spell a call's number differently.
-- An action shows at its own site, or else at the one that it handed the row to, or that its call has been moved to.
-- name: CallerActions :many
SELECT sqlc.embed(a), w.site_id::int AS shown_at
FROM callback_actions a
LEFT JOIN calls moved ON moved.id = a.call_id
    -- A row that was handed on has left its call's site, which must not see what the other site did.
    AND NOT EXISTS (SELECT FROM callback_actions h WHERE h.call_id = ANY (a.call_ids) AND h.to_site_id IS NOT NULL)
JOIN (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w
    ON w.site_id = CASE WHEN a.site_id = ANY (@site_ids::int[]) THEN a.site_id
                        WHEN a.to_site_id = ANY (@site_ids::int[]) THEN a.to_site_id ELSE moved.site_id END
WHERE a.id IN (
    SELECT n.id FROM callback_actions n WHERE n.number = @number::text
    UNION
    SELECT k.id FROM calls c JOIN callback_actions k ON k.call_id = c.id
    WHERE c.direction = 'inbound' AND reverse(c.from_number) = reverse(@number::text)
) AND a.kind <> 'cleared' AND a.done_at >= w.from_at AND a.done_at < w.to_at
ORDER BY a.done_at DESC, a.id DESC LIMIT @max_rows;

-- The expression repeats that of callback_actions_words. Without MATERIALIZED the planner
-- may walk the notes by date, and take each one apart in search of a rare word.
-- name: NoteSearch :many
WITH found AS MATERIALIZED (
    SELECT n.id, n.done_at, CASE WHEN n.site_id = ANY (@site_ids::int[]) THEN n.site_id ELSE n.to_site_id END AS site_id
    FROM callback_actions n
    WHERE n.note <> '' AND to_tsvector('simple', regexp_replace(n.note, '[[:punct:]‘’“”„«»¿¡…–—]', ' ', 'g')) @@ to_tsquery('simple', @words::text)
), page AS (
    SELECT f.id, w.site_id, count(*) OVER () AS total FROM found f
    JOIN (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w
        ON w.site_id = f.site_id AND f.done_at >= w.from_at AND f.done_at < w.to_at
    ORDER BY f.done_at DESC, f.id DESC LIMIT @max_rows OFFSET @skip
)
SELECT sqlc.embed(a), page.site_id::int AS shown_at, page.total::bigint AS total
FROM page JOIN callback_actions a ON a.id = page.id ORDER BY a.done_at DESC, a.id DESC;
