-- name: EventsSetAside :many
UPDATE pending p SET set_aside = true, parked_at = NULL
FROM events e
WHERE e.id = p.event_id AND p.lane = 2 AND NOT p.set_aside
  AND (@every::boolean OR p.event_id = ANY (@ids::bigint[]))
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id)))
RETURNING p.event_id;

-- name: EventsDropPending :exec
DELETE FROM pending WHERE event_id = ANY (@event_ids::bigint[]);

-- name: EventsDrop :exec
DELETE FROM events WHERE id = ANY (@event_ids::bigint[]);

-- name: EventsDropResults :exec
WITH of_staff AS (
    DELETE FROM staff_facts s WHERE s.event_id = ANY (@event_ids::bigint[]) RETURNING s.source_id, s.person
), changed AS (
    UPDATE staff_versions v SET version = gen_random_uuid() WHERE (v.source_id, v.person) IN (SELECT source_id, person FROM of_staff)
), forgotten AS (
    DELETE FROM facts f WHERE f.event_id = ANY (@event_ids::bigint[]) RETURNING f.call_id
)
INSERT INTO refolds SELECT DISTINCT call_id FROM forgotten ON CONFLICT DO NOTHING;
