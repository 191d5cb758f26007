-- Two workers may hold events of one call. Callers pass the keys in order.
-- name: CallsLock :exec
SELECT count(pg_advisory_xact_lock(key)) FROM unnest(@keys::bigint[]) AS key;

-- name: FactsForget :many
DELETE FROM facts WHERE event_id = ANY (@event_ids::bigint[]) RETURNING call_id;

-- Returns what was known before: a statement does not see its own inserts.
-- name: FactsAdd :many
WITH added AS (
    INSERT INTO facts (call_id, event_id, facts)
    SELECT unnest(@call_ids::uuid[]), unnest(@event_ids::bigint[]), unnest(@facts::bytea[])
)
SELECT f.call_id, f.facts FROM facts f WHERE f.call_id = ANY (@touched::uuid[]);

-- A zero time and a duration of -1 stand for null, which these arrays cannot carry.
-- Wherever a call was or now is, imported rows are matched again: see internal/ingest/overlap.
-- name: CallsWrite :exec
WITH left_out AS (
    SELECT l.call_id, l.started_at FROM left_out_calls l WHERE l.call_id = ANY (@ids::uuid[] || @gone::uuid[])
), gone AS (
    DELETE FROM calls c WHERE c.id = ANY (@gone::uuid[] || ARRAY(SELECT call_id FROM left_out))
), checks AS (
    INSERT INTO overlap_checks
    SELECT DISTINCT overlap_period(changed.at + edge.margin)
    FROM (
        SELECT unnest(@started_ats::timestamptz[]) AS at
        UNION ALL SELECT o.started_at FROM left_out o
        UNION ALL SELECT b.started_at FROM calls b WHERE b.id = ANY (@ids::uuid[] || @gone::uuid[])
    ) changed, (SELECT unnest(ARRAY[interval '-30 minutes', interval '30 minutes']) AS margin) edge
    WHERE (SELECT unnamed_rows_until FROM settings) IS NOT NULL AND changed.at + edge.margin <= (SELECT unnamed_rows_until FROM settings) + interval '30 minutes'
)
INSERT INTO calls (
    id, source_id, provider_call_id, site_id, queue, direction, from_number, to_number, state, outcome, inferred, agent,
    started_at, waiting_since, answered_at, ended_at, expires_at, wait_s, talk_s, total_s, settled, recovered, places,
    blocked, stranded, machine, former_site_id
)
SELECT * FROM (
    SELECT unnest(@ids::uuid[]) AS id, unnest(@source_ids::int[]) AS source_id, unnest(@provider_call_ids::text[]) AS provider_call_id,
           unnest(@site_ids::int[]) AS site_id, unnest(@queues::text[]) AS queue, unnest(@directions::text[]) AS direction,
           unnest(@froms::text[]) AS from_number, unnest(@tos::text[]) AS to_number, unnest(@states::text[]) AS state,
           unnest(@outcomes::text[]) AS outcome, unnest(@inferreds::boolean[]) AS inferred, unnest(@agents::text[]) AS agent,
           unnest(@started_ats::timestamptz[]) AS started_at,
           nullif(unnest(@waiting_sinces::timestamptz[]), '0001-01-01Z') AS waiting_since,
           nullif(unnest(@answered_ats::timestamptz[]), '0001-01-01Z') AS answered_at,
           nullif(unnest(@ended_ats::timestamptz[]), '0001-01-01Z') AS ended_at,
           nullif(unnest(@expires_ats::timestamptz[]), '0001-01-01Z') AS expires_at, nullif(unnest(@waits::int[]), -1) AS wait_s,
           nullif(unnest(@talks::int[]), -1) AS talk_s, nullif(unnest(@totals::int[]), -1) AS total_s,
           unnest(@settleds::boolean[]) AS settled, unnest(@recovereds::boolean[]) AS recovered,
           string_to_array(unnest(@places::text[]), E'\n') AS places, unnest(@blockeds::boolean[]) AS blocked,
           unnest(@strandeds::boolean[]) AS stranded, unnest(@machines::boolean[]) AS machine,
           nullif(unnest(@former_site_ids::int[]), 0) AS former_site_id
) written WHERE written.id NOT IN (SELECT call_id FROM left_out)
ON CONFLICT (id) DO UPDATE SET
    source_id = excluded.source_id, site_id = excluded.site_id, queue = excluded.queue, direction = excluded.direction,
    from_number = excluded.from_number, to_number = excluded.to_number, state = excluded.state, outcome = excluded.outcome,
    inferred = excluded.inferred, agent = excluded.agent, started_at = excluded.started_at,
    waiting_since = excluded.waiting_since, answered_at = excluded.answered_at, ended_at = excluded.ended_at,
    expires_at = excluded.expires_at, wait_s = excluded.wait_s, talk_s = excluded.talk_s, total_s = excluded.total_s,
    settled = excluded.settled, recovered = excluded.recovered, places = excluded.places,
    blocked = excluded.blocked, stranded = excluded.stranded, machine = excluded.machine, former_site_id = excluded.former_site_id;

-- name: RefoldsTake :many
WITH locked AS MATERIALIZED (
    SELECT call_id FROM refolds LIMIT @max_calls::int FOR UPDATE SKIP LOCKED
)
DELETE FROM refolds r WHERE r.call_id = ANY (ARRAY(SELECT call_id FROM locked)) RETURNING r.call_id;

-- name: RefoldsLeft :one
SELECT (EXISTS (SELECT FROM refolds)
    OR EXISTS (SELECT FROM overlap_checks) AND NOT EXISTS (SELECT FROM pending WHERE lane = 1 AND (attempts = 0 OR leased)))::boolean;

-- name: FeedsNote :exec
INSERT INTO feeds AS f (site_id, source_id, webhook_at, live_at)
SELECT unnest(@site_ids::int[]), unnest(@source_ids::int[]),
       nullif(unnest(@webhook_ats::timestamptz[]), '0001-01-01Z'), nullif(unnest(@live_ats::timestamptz[]), '0001-01-01Z')
ON CONFLICT (site_id, source_id) DO UPDATE
SET webhook_at = greatest(f.webhook_at, excluded.webhook_at), live_at = greatest(f.live_at, excluded.live_at);

-- A notice that had lapsed starts afresh.
-- name: NoticeNote :exec
INSERT INTO notices AS n (source_id, code, first_at, last_at) VALUES (@source_id, @code, @at, @at)
ON CONFLICT (source_id, code) DO UPDATE
SET first_at = CASE WHEN n.last_at < excluded.last_at - interval '1 day' THEN excluded.first_at ELSE least(n.first_at, excluded.first_at) END,
    last_at = greatest(n.last_at, excluded.last_at);

-- name: CallsByID :many
SELECT * FROM calls WHERE id = ANY (@ids::uuid[]);
