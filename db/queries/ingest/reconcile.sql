-- If nothing was ever listed, the credentials may have been another account's, so the backfill starts again.
-- name: ReconciliationBegin :exec
INSERT INTO reconciliation AS r (source_id) VALUES ($1)
ON CONFLICT (source_id) DO UPDATE SET backfilled_to = r.swept_to
WHERE NOT EXISTS (SELECT FROM sweeps w WHERE w.source_id = r.source_id AND w.listed > 0);

-- name: ReconciliationGet :one
SELECT * FROM reconciliation WHERE source_id = $1;

-- name: ReconciliationList :many
SELECT * FROM reconciliation;

-- Of two requests, the cause that asks for more stands.
-- name: SweepWant :exec
INSERT INTO reconciliation AS r (source_id, wanted_from, wanted_cause, wanted_count)
VALUES (@source_id, @from_at::timestamptz, @cause, 1)
ON CONFLICT (source_id) DO UPDATE
SET wanted_cause = CASE
        WHEN r.wanted_from IS NULL THEN excluded.wanted_cause
        WHEN r.wanted_cause = 'restore' THEN 'restore'
        WHEN 'manual' IN (r.wanted_cause, excluded.wanted_cause) THEN 'manual'
        WHEN r.wanted_from <= excluded.wanted_from THEN r.wanted_cause
        ELSE excluded.wanted_cause END,
    wanted_from = least(r.wanted_from, excluded.wanted_from), wanted_count = r.wanted_count + 1;

-- A request that came during the sweep stands. If it asked for no more than was
-- just read, only the newest stretch is read again.
-- name: SweepWantMet :exec
UPDATE reconciliation
SET wanted_from = CASE WHEN wanted_count <> @wanted_count THEN greatest(wanted_from, @again_from::timestamptz) END
WHERE source_id = @source_id AND wanted_from = @from_at::timestamptz AND wanted_cause = @cause;

-- name: SweepReached :exec
UPDATE reconciliation
SET swept_to = greatest(swept_to, @swept_to), deep_at = greatest(deep_at, @deep_at),
    backfilled_to = CASE WHEN backfilled_to = '0001-01-01Z' THEN @from_at::timestamptz ELSE backfilled_to END
WHERE source_id = @source_id;

-- name: BackfillReached :exec
UPDATE reconciliation SET backfilled_to = $2 WHERE source_id = $1;

-- name: SweepResult :exec
UPDATE reconciliation
SET failures = CASE WHEN @error::text = '' THEN 0 ELSE failures + @more_failures::int END,
    failing_since = CASE WHEN failures = 0 THEN @now::timestamptz ELSE failing_since END,
    last_error = @error
WHERE source_id = @source_id;

-- name: TaskResult :exec
UPDATE reconciliation
SET probe_error     = CASE WHEN @task::text = 'probe' THEN @error::text ELSE probe_error END,
    poll_error      = CASE WHEN @task::text = 'poll' THEN @error::text ELSE poll_error END,
    directory_error = CASE WHEN @task::text = 'directory' THEN @error::text ELSE directory_error END,
    staff_error = CASE WHEN @task::text = 'staff' THEN @error::text ELSE staff_error END
WHERE source_id = @source_id;

-- name: SweepAdd :exec
INSERT INTO sweeps (source_id, cause, started_at, finished_at, from_at, to_at, listed, stored, recovered, corrected, error, oldest_listed_at, forgotten_to)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- Tells recent sweeps of the oldest call that a new one listed, and returns the oldest that any of them did.
-- One that found a hole after its own oldest call keeps its doubt.
-- name: SweepsShareOldest :one
WITH told AS (
    UPDATE sweeps t SET forgotten_to = sqlc.narg(oldest_listed_at)::timestamptz
    WHERE t.source_id = @source_id AND t.started_at >= @since AND t.forgotten_to > sqlc.narg(oldest_listed_at)::timestamptz
      AND coalesce(t.forgotten_to <= t.oldest_listed_at, true)
)
SELECT least(min(w.oldest_listed_at), sqlc.narg(oldest_listed_at)::timestamptz, @at_most::timestamptz)::timestamptz
FROM sweeps w WHERE w.source_id = @source_id AND w.started_at >= @since;

-- name: CallLastSettledOfSource :one
SELECT coalesce(max(started_at), @to_at::timestamptz)::timestamptz FROM calls
WHERE site_id = ANY (@site_ids::int[]) AND source_id = @source_id AND started_at >= @from_at AND started_at < @to_at::timestamptz AND settled;

-- name: SweepsRecent :many
SELECT sqlc.embed(w), s.name AS source FROM sweeps w JOIN sources s ON s.id = w.source_id
ORDER BY w.started_at DESC, w.id DESC LIMIT @max_rows::int;

-- Those on which a day's standing rests are kept for good, the latest of each that are alike.
-- name: SweepsPrune :exec
WITH details AS (DELETE FROM detail_requests d WHERE d.asked_at < @before)
DELETE FROM sweeps w WHERE w.started_at < @before
  AND w.id NOT IN (SELECT max(t.id) FROM telling_sweeps t GROUP BY t.source_id, t.cause, t.from_at, t.to_at, t.error = '');

-- What was known of some calls apart from a sweep that began after event `mark`.
-- name: FactsBeforeSweep :many
SELECT f.call_id, f.facts FROM facts f
WHERE f.call_id = ANY (@call_ids::uuid[])
  AND (f.event_id <= @mark OR EXISTS (SELECT FROM events e WHERE e.id = f.event_id AND e.origin = 'webhook'));

-- name: CallsToldByWebhook :many
SELECT DISTINCT f.call_id, (c.expires_at IS NOT NULL)::boolean AS live
FROM facts f JOIN events e ON e.id = f.event_id LEFT JOIN calls c ON c.id = f.call_id
WHERE f.call_id = ANY (@call_ids::uuid[]) AND e.origin = 'webhook';

-- name: CallsLiveOfSource :many
SELECT * FROM calls WHERE expires_at > @now::timestamptz AND source_id = @source_id;

-- name: CallsEndedOfSource :one
SELECT count(*) FROM calls c
WHERE c.site_id = ANY (@site_ids::int[]) AND c.source_id = @source_id AND c.started_at >= @from_at AND c.ended_at < @ended_by::timestamptz
  AND (SELECT bool_or(position(sqlc.narg(simulated_mark)::bytea IN e.body) > 0)
       FROM facts f JOIN events e ON e.id = f.event_id WHERE f.call_id = c.id AND sqlc.narg(simulated_mark)::bytea IS NOT NULL) IS NOT TRUE;

-- name: CallsWithoutDetail :many
SELECT c.* FROM calls c LEFT JOIN detail_requests d ON d.call_id = c.id
WHERE c.site_id = ANY (@site_ids::int[]) AND c.source_id = @source_id AND c.started_at >= @from_at AND c.started_at < @to_at
  AND c.state = 'ended'
  AND (d.call_id IS NULL OR NOT d.answered AND d.tries < 3 AND d.asked_at < @retry_before)
ORDER BY c.started_at DESC;

-- name: DetailAsked :exec
INSERT INTO detail_requests AS d (call_id, asked_at, tries, answered) VALUES ($1, $2, 1, $3)
ON CONFLICT (call_id) DO UPDATE SET asked_at = excluded.asked_at, tries = d.tries + 1, answered = excluded.answered;

-- Of the last long calls to a number, how many were reported while they went on.
-- name: NumberReportsLive :one
SELECT count(*) AS calls, count(*) FILTER (WHERE EXISTS (
    SELECT FROM facts f JOIN events e ON e.id = f.event_id
    WHERE f.call_id = latest.id AND e.origin = 'webhook' AND e.received_at < latest.ended_at - interval '5 seconds'
)) AS reported
FROM (
    SELECT c.id, c.ended_at FROM calls c
    WHERE c.site_id = @site_id AND c.started_at >= @since AND c.to_number = @number AND c.total_s >= @least_s::int AND NOT c.recovered
    ORDER BY c.started_at DESC LIMIT 20
) latest;

-- name: FeedMissed :execrows
INSERT INTO feeds AS f (site_id, source_id, missed_at, missed_due, missed_since)
VALUES (@site_id, @source_id, @now::timestamptz, @last_due::timestamptz, @first_due::timestamptz)
ON CONFLICT (site_id, source_id) DO UPDATE
SET missed_since = CASE WHEN f.missed_at >= coalesce(f.webhook_at, 'epoch') THEN f.missed_since ELSE excluded.missed_since END,
    missed_at = excluded.missed_at, missed_due = excluded.missed_due
WHERE f.missed_due IS NULL OR f.missed_due < excluded.missed_due;

-- name: FeedsChecked :exec
INSERT INTO feeds AS f (site_id, source_id, confirmed_at, polled_at)
SELECT unnest(@site_ids::int[]), @source_id, sqlc.narg(confirmed_at)::timestamptz, sqlc.narg(polled_at)::timestamptz
ON CONFLICT (site_id, source_id) DO UPDATE
SET confirmed_at = greatest(f.confirmed_at, excluded.confirmed_at), polled_at = greatest(f.polled_at, excluded.polled_at);

-- name: SubscriptionList :many
SELECT * FROM subscriptions;

-- name: SubscriptionSet :exec
INSERT INTO subscriptions (source_id, provider_id, setup, expires_at, checked_at, lapsed_at, lapse_reason, restored_at, last_error)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (source_id) DO UPDATE
SET provider_id = excluded.provider_id, setup = excluded.setup, expires_at = excluded.expires_at, checked_at = excluded.checked_at,
    lapsed_at = excluded.lapsed_at, lapse_reason = excluded.lapse_reason, restored_at = excluded.restored_at, last_error = excluded.last_error;

-- Locks the limit's row until the transaction ends.
-- name: LimitTake :one
INSERT INTO api_limits AS l (source_id, name) VALUES ($1, $2)
ON CONFLICT (source_id, name) DO UPDATE SET held_until = l.held_until
RETURNING sent_at, purposes, held_until;

-- name: LimitSpend :exec
UPDATE api_limits SET sent_at = $3, purposes = $4 WHERE source_id = $1 AND name = $2;

-- name: LimitHold :exec
UPDATE api_limits SET held_until = greatest(held_until, @until) WHERE source_id = @source_id AND name = @name;

-- Counts, up to a limit, the ended calls that a source's webhooks told of.
-- name: CallsHeardOfSource :one
SELECT count(*) FROM (
    SELECT FROM calls c
    WHERE c.site_id = ANY (@site_ids::int[]) AND c.source_id = @source_id AND c.started_at >= @from_at AND c.started_at < @ended_by::timestamptz
      AND c.ended_at < @ended_by::timestamptz AND NOT c.recovered
      AND (SELECT bool_or(position(sqlc.narg(simulated_mark)::bytea IN e.body) > 0)
           FROM facts f JOIN events e ON e.id = f.event_id WHERE f.call_id = c.id AND sqlc.narg(simulated_mark)::bytea IS NOT NULL) IS NOT TRUE
    LIMIT @max_rows::int
) heard;

-- Readings are dated by the database, since our own clock is what is in doubt.
-- name: ClockReadingSet :exec
INSERT INTO clock_readings (source_id, read_at, ahead_ms) VALUES ($1, now(), $2)
ON CONFLICT (source_id) DO UPDATE SET read_at = excluded.read_at, ahead_ms = excluded.ahead_ms;
