-- The period is hidden from the planner as in EventIDs.
-- name: EventsToReplay :many
SELECT e.id, (octet_length(e.head) = 0)::boolean AS pruned FROM events e
WHERE e.id > @after_id AND e.id <= @up_to_id
  AND coalesce(e.received_at >= @since::timestamptz AND e.received_at < @until::timestamptz, false)
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id)))
ORDER BY e.id LIMIT @max_rows::int;

-- name: EventsToRetry :many
SELECT p.event_id FROM pending p JOIN events e ON e.id = p.event_id
WHERE p.lane = 2 AND p.event_id > @after_id AND p.event_id <= @up_to_id AND e.received_at >= @since AND e.received_at < @until
  AND (@source_id::int = 0 OR e.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id)))
ORDER BY p.event_id LIMIT @max_rows::int;

-- Events that are waiting anyway are left alone.
-- name: EventRequeue :many
INSERT INTO pending (event_id, lane, queued_at, ready_at, size, was_done)
SELECT e.id, 1, @now, 'epoch', octet_length(e.body), true
FROM events e
WHERE e.id = ANY (@ids::bigint[]) AND octet_length(e.head) > 0
  AND (NOT @dead_only::boolean OR EXISTS (SELECT FROM pending p WHERE p.event_id = e.id AND p.lane = 2))
ORDER BY e.id
ON CONFLICT (event_id) DO UPDATE
SET lane = 1, queued_at = excluded.queued_at, ready_at = excluded.ready_at, attempts = 0, set_aside = false,
    parked_at = CASE WHEN NOT pending.set_aside THEN coalesce(pending.parked_at, pending.ready_at) END
WHERE pending.lane = 2
RETURNING event_id;

-- name: EventsUnfinished :one
SELECT count(*) FILTER (WHERE lane = 1 AND (attempts = 0 OR leased)) AS untried, count(*) AS unfinished
FROM pending WHERE event_id = ANY (@ids::bigint[]);

-- Those of the ids that EventRequeue would queue, lowest first, until their bodies come to max_bytes.
-- name: EventsToRehearse :many
SELECT e.id, e.source_id, e.event_key, e.origin, e.received_at, e.head, e.body, coalesce(s.provider, '')::text AS provider
FROM (
    SELECT c.id, sum(octet_length(c.body)) OVER (ORDER BY c.id) - octet_length(c.body) AS bytes_before
    FROM events c LEFT JOIN pending p ON p.event_id = c.id
    WHERE c.id = ANY (@ids::bigint[])
      AND coalesce(octet_length(c.head) > 0 AND c.received_at >= @since::timestamptz AND c.received_at < @until::timestamptz, false)
      AND (@source_id::int = 0 OR c.source_id = ANY (ARRAY(SELECT n.id FROM source_namesakes n WHERE n.of_id = @source_id))) AND coalesce(p.lane = 2, NOT @dead_only::boolean)
) chosen
JOIN events e ON e.id = chosen.id
LEFT JOIN sources s ON s.id = e.source_id
WHERE chosen.bytes_before < @max_bytes::bigint
ORDER BY e.id;

-- name: FactsToRehearse :many
SELECT call_id, event_id, facts FROM facts WHERE call_id = ANY (@call_ids::uuid[]);

-- name: CallsToRehearse :many
SELECT * FROM calls WHERE id = ANY (@ids::uuid[]);

-- The lock of ImportLock. An import that is being undone deletes events, and
-- one of those queued at the same moment would wait for a worker for ever.
-- name: ReplayAdmit :one
SELECT pg_try_advisory_xact_lock_shared(7301, 6)::boolean;

-- name: ReplayLock :exec
SELECT pg_advisory_xact_lock(7301, 14);

-- name: ReplayAdd :one
INSERT INTO replays (started_at, started_by, source_id, since, until, dead_only, dry_run, after_id, up_to_id, reached_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $8) RETURNING *;

-- name: ReplayGet :one
SELECT * FROM replays WHERE id = $1;

-- name: ReplayList :many
SELECT * FROM replays ORDER BY ended_at IS NULL DESC, id DESC LIMIT @max_rows::int;

-- name: ReplaysUnfinished :many
SELECT * FROM replays WHERE ended_at IS NULL ORDER BY id;

-- name: ReplayAdvance :execrows
UPDATE replays
SET step = step + 1, reached_id = @reached_id, queued = coalesce(@queued::bigint[], '{}'),
    events = @events, failed = @failed, pruned = @pruned, ended_at = @ended_at
WHERE id = @id AND step = @step AND ended_at IS NULL;

-- What is queued will be worked, so it counts.
-- name: ReplayStop :exec
UPDATE replays SET ended_at = @now::timestamptz, stopped_by = @stopped_by, events = events + cardinality(queued), queued = '{}'
WHERE id = @id AND ended_at IS NULL;

-- name: ReplaysPrune :exec
DELETE FROM replays WHERE ended_at < @before::timestamptz;

-- name: ReplayJoining :many
SELECT call_id, joining FROM replay_calls WHERE replay_id = @replay_id AND call_id = ANY (@call_ids::uuid[]);

-- name: ReplayCallsForget :exec
DELETE FROM replay_calls WHERE replay_id = @replay_id AND call_id = ANY (@call_ids::uuid[]);

-- An array of arrays would have to be square, so each row brings its lists as text.
-- name: ReplayCallsAdd :exec
INSERT INTO replay_calls (replay_id, call_id, started_at, effect, fields, joining)
SELECT @replay_id, unnest(@call_ids::uuid[]), unnest(@started_ats::timestamptz[]), unnest(@effects::text[]),
       string_to_array(unnest(@fields::text[]), ','), string_to_array(unnest(@joinings::text[]), ',')::bigint[];

-- name: ReplayCallsTally :many
SELECT effect, fields, count(*) AS calls FROM replay_calls WHERE replay_id = $1 AND effect <> '' GROUP BY effect, fields;

-- name: ReplayCallsPage :many
SELECT call_id, joining FROM replay_calls WHERE replay_id = @replay_id AND effect <> ''
ORDER BY started_at DESC, call_id LIMIT @max_rows::int OFFSET @skip::int;
