-- A repeat is a real write, so it waits for a synchronous standby like the
-- first delivery did. xmax is 0 only on a row that this statement inserted.
-- If a source has another name than the caller believes, nothing is stored and
-- the one row returned has an empty key.
-- name: EventHold :many
WITH renumbered AS (
    SELECT n.id FROM (SELECT unnest(@named_ids::int[]) AS id, unnest(@names::text[]) AS name) n
    WHERE n.name IS DISTINCT FROM (SELECT s.name FROM sources s WHERE s.id = n.id) LIMIT 1
), arrived AS (
    SELECT unnest(@source_ids::int[]) AS source_id, unnest(@keys::text[]) AS event_key,
           unnest(@origins::text[]) AS origin,
           unnest(@received_ats::timestamptz[]) AS received_at, unnest(@deliveries::int[]) AS deliveries,
           unnest(@heads::bytea[]) AS head, unnest(@bodies::bytea[]) AS body
), held AS (
    INSERT INTO events (source_id, event_key, origin, received_at, deliveries, head, body)
    SELECT a.source_id, a.event_key, a.origin, a.received_at, a.deliveries, a.head, coalesce(a.body, '')
    FROM arrived a WHERE NOT EXISTS (SELECT FROM renumbered)
    ON CONFLICT (source_id, event_key) DO UPDATE
    SET deliveries = events.deliveries + excluded.deliveries - (@spooled::boolean AND events.received_at = excluded.received_at)::int
    WHERE excluded.origin = 'webhook'
    RETURNING id, source_id, event_key, origin, received_at, octet_length(body) AS size, xmax = 0 AS is_new
), queued AS (
    INSERT INTO pending (event_id, lane, queued_at, ready_at, size)
    SELECT h.id, CASE WHEN h.origin IN ('webhook', 'poll') THEN 0 ELSE 1 END, h.received_at, 'epoch', h.size
    FROM held h WHERE h.is_new
)
SELECT source_id, event_key FROM held WHERE is_new
UNION ALL SELECT r.id, '' FROM renumbered r;

-- MATERIALIZED, or the planner may run the locking query twice and claim more
-- than the limit. An event whose lease ran out twice may be what kills workers,
-- so it is claimed alone and takes no neighbour's attempts with it. So is one
-- whose batch ran out of time.
-- name: ClaimTake :many
WITH locked AS MATERIALIZED (
    SELECT p.event_id, p.size, p.alone OR p.leased AND p.attempts >= 2 AS suspect
    FROM pending p
    WHERE p.lane = @lane AND p.ready_at <= @now
    ORDER BY p.event_id
    LIMIT @max_events::int
    FOR UPDATE SKIP LOCKED
), measured AS (
    SELECT event_id, row_number() OVER w AS place, sum(size) OVER w AS bytes, bool_or(suspect) OVER w AS suspect
    FROM locked WINDOW w AS (ORDER BY event_id)
), claimed AS (
    UPDATE pending p
    SET attempts = p.attempts + 1, claim = p.claim + 1, leased = true, ready_at = @until
    WHERE p.event_id = ANY (ARRAY(
        SELECT m.event_id FROM measured m WHERE m.place = 1 OR (m.bytes <= @max_bytes::bigint AND NOT m.suspect)))
    RETURNING p.event_id, p.attempts, p.claim, p.alone
)
SELECT e.id, e.source_id, e.event_key, e.origin, e.received_at, e.head, e.body,
       coalesce(s.provider, 'of a source that this database does not have')::text AS provider,
       coalesce(s.name, '')::text AS source_name, c.attempts, c.claim, c.alone
FROM claimed c
JOIN events e ON e.id = c.event_id
LEFT JOIN sources s ON s.id = e.source_id
ORDER BY e.id;

-- The ids must be in order, since width_bucket finds one by halving.
-- name: ClaimFinish :many
WITH finished AS (
    DELETE FROM pending p
    WHERE p.event_id = ANY (@event_ids::bigint[])
      AND p.claim = (@claims::int[])[width_bucket(p.event_id, @event_ids::bigint[])]
    RETURNING p.event_id, p.attempts, p.last_error
), remembered AS (
    UPDATE events e SET attempts = f.attempts, last_error = f.last_error
    FROM finished f WHERE e.id = f.event_id AND f.attempts > 1
)
SELECT event_id FROM finished;

-- name: ClaimFail :execrows
UPDATE pending
SET lane = @lane, attempts = @attempts, ready_at = @ready_at, leased = false, last_error = @last_error::text
WHERE event_id = @event_id AND claim = @claim;

-- The attempt comes back even if another worker has the event by now; only the
-- lease is left to that worker.
-- name: ClaimRelease :exec
UPDATE pending p
SET attempts = greatest(p.attempts - 1, 0),
    alone    = p.alone OR @alone::boolean,
    leased   = p.leased AND p.claim <> mine.claim,
    ready_at = CASE WHEN p.claim = mine.claim THEN @now ELSE p.ready_at END
FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@claims::int[]) AS claim) mine
WHERE p.event_id = mine.event_id AND p.lane <> 2 AND (p.leased OR p.claim <> mine.claim);

-- name: EventNewestID :one
SELECT coalesce(max(id), 0)::bigint FROM events;

-- name: PendingMeasure :one
SELECT count(*) FILTER (WHERE lane <> 2) AS depth,
       count(*) FILTER (WHERE lane = 0 AND last_error IS NULL) AS live_depth,
       coalesce(min(queued_at) FILTER (WHERE lane = 0 AND last_error IS NULL), '0001-01-01Z')::timestamptz AS oldest_at,
       count(*) FILTER (WHERE lane = 2 AND NOT set_aside) AS dead,
       count(*) FILTER (WHERE set_aside) AS set_aside,
       count(*) FILTER (WHERE lane = 2 AND NOT set_aside OR parked_at IS NOT NULL) AS unresolved,
       coalesce(max(coalesce(parked_at, ready_at)) FILTER (WHERE lane = 2 AND NOT set_aside OR parked_at IS NOT NULL), '0001-01-01Z')::timestamptz AS parked_at
FROM pending;

-- The upper bound adds nothing but to show the planner a narrow range.
-- name: EventCount :one
SELECT (c.events + (SELECT count(*) FROM events e WHERE e.id > c.up_to_id AND e.id <= (SELECT max(id) FROM events)))::bigint
FROM event_count c;

-- A noted transaction that seems yet to come was noted on another server, before a restore.
-- name: EventCountMove :exec
UPDATE event_count c
SET events = c.events + (SELECT count(*) FROM events e WHERE e.id > c.up_to_id AND e.id <= c.next_id),
    up_to_id = c.next_id, next_id = greatest(c.next_id, (SELECT max(id) FROM events)),
    next_xid = pg_current_xact_id(), moved_at = now()
WHERE c.moved_at < now() - interval '30 seconds'
  AND (pg_snapshot_xmin(pg_current_snapshot()) > c.next_xid OR pg_snapshot_xmax(pg_current_snapshot()) < c.next_xid);

-- name: TrafficAdd :exec
INSERT INTO traffic AS t (source_id, minute, accepted, repeated, rejected, refused, replies, last_rejection)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (source_id, minute) DO UPDATE SET
    accepted = t.accepted + excluded.accepted,
    repeated = t.repeated + excluded.repeated,
    rejected = t.rejected + excluded.rejected,
    refused  = t.refused + excluded.refused,
    replies  = ARRAY(SELECT t.replies[i] + excluded.replies[i] FROM generate_subscripts(t.replies, 1) AS i ORDER BY i),
    last_rejection = coalesce(nullif(excluded.last_rejection, ''), t.last_rejection);

-- The newest event is asked for as in EventIDs, and for the same reason.
-- name: TrafficBySource :many
SELECT s.id AS source_id,
       coalesce(sum(t.accepted), 0)::bigint AS accepted, coalesce(sum(t.repeated), 0)::bigint AS repeated,
       coalesce(sum(t.rejected), 0)::bigint AS rejected, coalesce(sum(t.refused), 0)::bigint AS refused,
       ARRAY(SELECT sum(r.replies[i]) FROM traffic r, generate_subscripts(r.replies, 1) AS i
             WHERE r.source_id = s.id AND r.minute >= @since GROUP BY i ORDER BY i)::bigint[] AS replies,
       coalesce((SELECT e.received_at FROM events e WHERE e.source_id = ANY (ARRAY[s.id]) AND e.origin = 'webhook'
                 ORDER BY e.source_id DESC, e.id DESC LIMIT 1), '0001-01-01Z')::timestamptz AS last_event_at
FROM sources s
LEFT JOIN traffic t ON t.source_id = s.id AND t.minute >= @since
WHERE s.removed_at IS NULL
GROUP BY s.id;
