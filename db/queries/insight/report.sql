-- name: CallFacts :many
SELECT f.call_id, f.event_id, f.facts, e.origin FROM facts f JOIN events e ON e.id = f.event_id
WHERE f.call_id = ANY (@call_ids::uuid[]) ORDER BY f.event_id;
