-- name: EventsUnfinished :one
SELECT count(*) FILTER (WHERE lane = 1 AND (attempts = 0 OR leased)) AS untried, count(*) AS unfinished
FROM pending WHERE event_id = ANY (@ids::bigint[]);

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
