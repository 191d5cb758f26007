-- name: LookupCalls :many
SELECT c.id FROM calls c WHERE c.id = ANY (@ids::uuid[])
UNION
SELECT f.call_id FROM facts f WHERE f.call_id = ANY (@ids::uuid[])
ORDER BY 1;

-- Naming every source lets the index of keys be used.
-- name: LookupEvents :many
SELECT e.id FROM events e WHERE e.id = ANY (@ids::bigint[])
UNION
SELECT k.id FROM events k WHERE k.source_id = ANY (ARRAY(SELECT s.id FROM sources s)) AND k.event_key = ANY (@keys::text[])
ORDER BY 1;

-- name: LookupCallsByFact :many
SELECT DISTINCT call_id FROM facts
WHERE event_id > @after_id AND event_id <= @up_to_id AND (position(@as_leg::bytea IN facts) > 0 OR position(@as_call::bytea IN facts) > 0)
ORDER BY call_id LIMIT @max_rows::int;

-- name: FactLinksOfCalls :many
SELECT call_id, event_id FROM facts WHERE call_id = ANY (@call_ids::uuid[]) ORDER BY call_id, event_id;
