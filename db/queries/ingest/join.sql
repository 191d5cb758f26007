-- name: JoinWatchList :many
SELECT code FROM join_watches;

-- name: JoinWatchesAdd :exec
INSERT INTO join_watches SELECT unnest(@codes::int[]) ON CONFLICT DO NOTHING;

-- name: JoinLinksOfCalls :many
SELECT * FROM join_links WHERE call_id = ANY (@call_ids::uuid[]);

-- name: JoinLinksWrite :exec
WITH dropped AS (
    DELETE FROM join_links l WHERE l.call_id = ANY (@written::uuid[])
)
INSERT INTO join_links (call_id, key, from_at, to_at)
SELECT unnest(@call_ids::uuid[]), unnest(@keys::text[]), unnest(@from_ats::timestamptz[]), unnest(@to_ats::timestamptz[]);

-- name: JoinLinksMeeting :many
WITH sought AS (
    SELECT unnest(@keys::text[]) AS key, unnest(@from_ats::timestamptz[]) AS from_at, unnest(@to_ats::timestamptz[]) AS to_at,
           sqlc.arg(longest_s)::int * interval '1 second' AS longest
)
SELECT DISTINCT l.call_id FROM sought s
JOIN join_links l ON l.key = s.key AND l.to_at >= s.from_at AND l.to_at <= s.to_at + s.longest AND l.from_at <= s.to_at;

-- Calls that were written before their address was watched, and so have no links yet.
-- name: JoinCallsMeeting :many
WITH sought AS (
    SELECT unnest(@addresses::text[]) AS address, unnest(@from_ats::timestamptz[]) AS from_at, unnest(@to_ats::timestamptz[]) AS to_at
)
SELECT DISTINCT c.id FROM sought s CROSS JOIN LATERAL (
    SELECT n.id FROM calls n
    WHERE n.site_id = ANY (@site_ids::int[]) AND n.started_at >= s.from_at - interval '4 hours' AND n.started_at <= s.to_at + interval '1 minute'
      AND coalesce(n.ended_at, 'infinity') >= s.from_at - interval '1 minute'
      AND (n.to_number = s.address OR 'number:' || s.address = ANY (n.places))
    OFFSET 0 -- Keeps it one search of the index for each stretch of time.
) c;
