-- name: InstanceReport :one
INSERT INTO instances AS i (id, holder, host, folder, reported_at, stopped, spooled, spooling, refusing, unreadable, unproven, clock_leap_ms, locked_sources)
VALUES (@id, @holder, @host, @folder, now(), @stopped, @spooled, @spooling, @refusing, @unreadable, @unproven, @clock_leap_ms, coalesce(@locked_sources::int[], '{}'))
ON CONFLICT (id) DO UPDATE
SET holder = excluded.holder, host = excluded.host, folder = excluded.folder, reported_at = excluded.reported_at, stopped = excluded.stopped,
    spooled = excluded.spooled, spooling = excluded.spooling, refusing = excluded.refusing, unreadable = excluded.unreadable,
    unproven = excluded.unproven, clock_leap_ms = excluded.clock_leap_ms, locked_sources = excluded.locked_sources,
    clock_confirmed = i.clock_confirmed AND i.clock_leap_ms = excluded.clock_leap_ms, restored_at = NULL
RETURNING clock_confirmed;

-- name: InstanceLeave :exec
DELETE FROM instances WHERE id = @id AND holder = @holder;

-- A report from before the server last started says nothing of the outage in between.
-- name: InstanceList :many
SELECT sqlc.embed(i), (extract(epoch FROM clock_timestamp() - i.reported_at) * 1000)::bigint AS age_ms,
       (pg_postmaster_start_time() BETWEEN i.reported_at AND now())::boolean AS before_start
FROM instances i
WHERE i.restored_at IS NULL OR abs(extract(epoch FROM now() - i.restored_at)) < @awaited_s::int
ORDER BY i.host, i.folder, i.id;

-- name: InstanceRetire :execrows
DELETE FROM instances WHERE id = @id AND reported_at = @reported_at;

-- name: InstanceConfirmClock :execrows
UPDATE instances SET clock_confirmed = true WHERE id = @id AND clock_leap_ms <> 0;

-- A real event, but for its id: that is given, so that the test uses up none. It is never committed.
-- name: SelfTestInsert :exec
WITH held AS (
    INSERT INTO events (id, source_id, event_key, origin, received_at, deliveries, head, body) OVERRIDING SYSTEM VALUE
    VALUES (@id, 0, @event_key, 'webhook', @now, 1, '', '')
    RETURNING id, received_at
)
INSERT INTO pending (event_id, lane, queued_at, ready_at, size) SELECT h.id, @lane, h.received_at, 'epoch', 0 FROM held h;

-- The lock limit is under deadlock_timeout, so that in a deadlock it is the test that gives way.
-- name: SelfTestLimits :exec
SELECT set_config('work_mem', '64kB', true), set_config('lock_timeout', '800ms', true);

-- More rows than the work_mem above holds, so that PostgreSQL must write a new temporary file.
-- name: SelfTestSpill :exec
SELECT count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[128]));

-- An instance that only a restored backup knows of does not count.
-- name: InstallationIsServed :one
SELECT EXISTS (SELECT FROM instances WHERE restored_at IS NULL);
