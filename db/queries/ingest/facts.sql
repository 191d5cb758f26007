-- name: FactLinksOfEvents :many
SELECT f.event_id, f.call_id, (c.id IS NOT NULL)::boolean AS is_call
FROM facts f LEFT JOIN calls c ON c.id = f.call_id
WHERE f.event_id = ANY (@event_ids::bigint[]) ORDER BY f.event_id, f.call_id;

-- name: FactsReadFrom :many
SELECT f.call_id, f.facts, (c.id IS NOT NULL)::boolean AS is_call
FROM facts f LEFT JOIN calls c ON c.id = f.call_id
WHERE f.event_id = $1 ORDER BY f.call_id;

-- name: FactsOfCalls :many
SELECT call_id, event_id, facts FROM facts WHERE call_id = ANY (@call_ids::uuid[]);
