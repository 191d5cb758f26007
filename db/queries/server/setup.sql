-- name: WelcomeAdd :execrows
WITH expired AS (
    DELETE FROM welcome_links l WHERE l.expires_at <= @now::timestamptz
)
INSERT INTO welcome_links (secret_hash, expires_at)
SELECT @secret_hash::bytea, @expires_at::timestamptz WHERE NOT EXISTS (SELECT FROM users);

-- name: WelcomeValid :one
SELECT EXISTS (
    SELECT FROM welcome_links l WHERE l.secret_hash = @secret_hash AND l.expires_at > @now AND NOT EXISTS (SELECT FROM users)
);

-- name: WelcomeAwaited :one
SELECT NOT EXISTS (SELECT FROM users);

-- name: WelcomeLock :exec
SELECT pg_advisory_xact_lock(7310, 1);

-- name: ChecklistRead :one
SELECT checklist_hidden AS hidden, EXISTS (SELECT FROM users OFFSET 1) AS has_people FROM settings;

-- name: ChecklistHide :exec
UPDATE settings SET checklist_hidden = true;

-- The newest call that a source has brought to each site. History from before
-- the source was added proves nothing about new calls.
-- name: SourceNewestCalls :many
SELECT f.site_id, newest.started_at
FROM feeds f
JOIN sources s ON s.id = f.source_id
CROSS JOIN LATERAL (
    SELECT c.started_at FROM calls c
    WHERE c.site_id = f.site_id AND c.source_id = f.source_id
      AND c.started_at >= greatest(s.created_at - interval '1 minute', @since::timestamptz)
    ORDER BY c.started_at DESC LIMIT 1
) newest
WHERE f.source_id = @source_id
ORDER BY newest.started_at DESC, f.site_id DESC;

-- What recent calls name that could place them. A call's places can hold a
-- patient's number, as when all we know is one leg of a call that staff made. So
-- a number is listed only on the evidence of whole calls from outside, and never
-- if it has itself called or been called.
-- name: PlacesSeen :many
WITH recent AS (
    SELECT c.* FROM unnest(@site_ids::int[]) AS s (id), LATERAL (
        SELECT n.site_id, n.started_at, n.direction, n.from_number, n.to_number, n.queue, n.places FROM calls n
        WHERE n.site_id = s.id AND n.started_at >= @since::timestamptz
        ORDER BY n.started_at DESC LIMIT CASE WHEN s.id = 0 THEN 5000 ELSE 200 END
    ) c
), named AS (
    SELECT r.*, split_part(p.place, ':', 1) AS kind, substr(p.place, strpos(p.place, ':') + 1) AS value,
           CASE WHEN r.direction = 'inbound' THEN r.from_number ELSE r.to_number END AS outsider
    FROM recent r, unnest(r.places) AS p (place)
), seen AS (
    SELECT n.kind, n.value, count(*) AS calls, max(n.started_at) AS last_at,
           bool_or(n.value = n.to_number) AS dialled, count(DISTINCT n.from_number) AS callers,
           CASE WHEN min(n.site_id) = max(n.site_id) THEN min(n.site_id) ELSE 0 END AS site_id
    FROM named n
    WHERE (length(n.outsider) < 7 OR strpos(n.value, right(n.outsider, 7)) = 0)
      AND CASE n.kind
          -- A queue outranks a number, so giving one that sites share a site would take the others' calls.
          WHEN 'queue' THEN n.site_id = 0 AND n.value = n.queue AND n.queue NOT IN (SELECT p.queue FROM recent p WHERE p.site_id <> 0)
          WHEN 'extension' THEN n.site_id = 0
          WHEN 'number' THEN n.value LIKE 'client:%' OR (
              n.direction = 'inbound' AND n.to_number <> '' AND (n.site_id = 0 OR n.value <> n.to_number)
              AND (n.from_number = '' OR n.from_number LIKE '+%')
              AND n.from_number NOT IN (SELECT m.value FROM mappings m UNION SELECT d.to_number FROM recent d WHERE d.direction = 'inbound' AND d.to_number <> ''))
          ELSE false END
    GROUP BY n.kind, n.value
)
SELECT s.kind::text AS kind, s.value::text AS value, s.calls::bigint AS calls, s.last_at::timestamptz AS last_at,
       s.dialled::boolean AS dialled, s.site_id::int AS site_id
FROM seen s
WHERE s.kind <> 'number' OR s.value LIKE 'client:%' OR (
    -- A phone that one caller was put through to may be a relative's.
    (s.dialled OR s.callers >= 3)
    AND NOT EXISTS (SELECT FROM calls c WHERE reverse(c.from_number) = reverse(s.value COLLATE "C") AND c.direction <> 'outbound' AND c.to_number <> '')
    AND NOT EXISTS (SELECT FROM calls c WHERE reverse(c.to_number) = reverse(s.value COLLATE "C") AND c.direction <> 'inbound'))
ORDER BY s.dialled DESC, s.calls DESC, s.value;
