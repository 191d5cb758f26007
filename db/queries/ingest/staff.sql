-- Versions are written in one order, since workers have people in common.
-- name: StaffFactsAdd :exec
WITH added AS (
    INSERT INTO staff_facts (event_id, position, source_id, person, aspect, state, activity, label, name, at, sequence, seen_at, fetched)
    SELECT unnest(@event_ids::bigint[]), unnest(@positions::int[]), unnest(@source_ids::int[]), unnest(@people::text[]), unnest(@aspects::text[]),
           unnest(@states::text[]), unnest(@activities::text[]), unnest(@labels::text[]), unnest(@names::text[]), unnest(@ats::timestamptz[]),
           unnest(@sequences::bigint[]), unnest(@seen_ats::timestamptz[]), unnest(@fetcheds::boolean[])
    ON CONFLICT DO NOTHING
)
INSERT INTO staff_versions AS v (source_id, person, aspects)
SELECT t.source_id, t.person, array_agg(DISTINCT t.aspect)
FROM (SELECT unnest(@touched_source_ids::int[]) AS source_id, unnest(@touched_people::text[]) AS person, unnest(@touched_aspects::text[]) AS aspect) t
GROUP BY 1, 2 ORDER BY 1, 2
ON CONFLICT (source_id, person) DO UPDATE
SET version = excluded.version,
    aspects = CASE WHEN v.aspects @> excluded.aspects THEN v.aspects ELSE ARRAY(SELECT DISTINCT unnest(v.aspects || excluded.aspects)) END;

-- name: StaffFactsForget :many
DELETE FROM staff_facts WHERE event_id = ANY (@event_ids::bigint[]) RETURNING source_id, person, aspect;

-- name: StaffVersions :many
SELECT v.source_id, v.person, v.version, (coalesce(r.staff_error, '') <> '')::boolean AS failing,
       coalesce(r.lists_staff, false)::boolean AS lists_staff, coalesce(r.staff_listed_at, '0001-01-01Z')::timestamptz AS listed_at
FROM staff_versions v JOIN sources s ON s.id = v.source_id LEFT JOIN reconciliation r ON r.source_id = v.source_id
WHERE s.removed_at IS NULL
ORDER BY v.source_id, v.person;

-- A source that is no longer asked has no fault in answering.
-- name: StaffListersSet :exec
UPDATE reconciliation SET lists_staff = NOT lists_staff, staff_error = '' WHERE lists_staff <> (source_id = ANY (@source_ids::int[]));

-- name: StaffListed :exec
UPDATE reconciliation SET staff_listed_at = $2 WHERE source_id = $1;

-- The newest facts of each aspect of some people.
-- name: StaffFactsNewest :many
SELECT f.* FROM (SELECT unnest(@source_ids::int[]) AS source_id, unnest(@people::text[]) AS person) p
JOIN staff_versions v ON v.source_id = p.source_id AND v.person = p.person
CROSS JOIN LATERAL (SELECT unnest(v.aspects) AS aspect) a
CROSS JOIN LATERAL (
    SELECT n.source_id, n.person, n.aspect, n.state, n.activity, n.label, n.name, n.at, n.sequence, n.seen_at, n.fetched FROM staff_facts n
    WHERE n.source_id = v.source_id AND n.person = v.person AND n.aspect = a.aspect COLLATE "C"
    ORDER BY n.at DESC, n.sequence DESC, n.state DESC LIMIT @depth::int
) f;

-- The last fact of each aspect before the cut stays, since it tells how things stood then.
-- name: StaffFactsPrune :exec
DELETE FROM staff_facts f
USING (SELECT o.source_id, o.person, o.aspect, max(o.at) AS at FROM staff_facts o WHERE o.at < @before::timestamptz GROUP BY 1, 2, 3) kept
WHERE f.source_id = kept.source_id AND f.person = kept.person AND f.aspect = kept.aspect AND f.at < kept.at;

-- Skips whoever a worker is writing, who is not one to forget.
-- name: StaffForgetUnheard :exec
WITH unheard AS MATERIALIZED (
    SELECT v.source_id, v.person FROM staff_versions v
    WHERE NOT EXISTS (SELECT FROM staff_facts n WHERE n.source_id = v.source_id AND n.person = v.person AND n.seen_at >= @before::timestamptz)
    FOR UPDATE SKIP LOCKED
), forgotten AS (
    DELETE FROM staff_versions v USING unheard u WHERE v.source_id = u.source_id AND v.person = u.person
)
DELETE FROM staff_facts f USING unheard u WHERE f.source_id = u.source_id AND f.person = u.person;
