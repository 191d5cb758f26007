-- Every call that leaves its caller owed one, with the first conversation and
-- the first closing that followed it in time. The year 1 means none.
-- The conditions on `calls` repeat those of calls_missed and calls_reached.
-- name: CallbackMisses :many
SELECT m.id, m.site_id, m.from_number, m.to_number, m.queue, m.outcome, m.started_at,
       coalesce(m.ended_at, m.started_at)::timestamptz AS ended_at,
       coalesce(reached.at, '0001-01-01Z')::timestamptz AS reached_at, coalesce(reached.direction, '')::text AS reached_direction,
       coalesce(closed.written_at, '0001-01-01Z')::timestamptz AS closed_at, coalesce(closed.outcome, '')::text AS closed_outcome
FROM (
    SELECT x.* FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w
    JOIN calls x ON x.site_id = w.site_id AND x.started_at >= w.from_at AND x.started_at < w.to_at
        AND x.direction = 'inbound' AND x.outcome IN ('abandoned', 'missed', 'voicemail')
    UNION ALL
    SELECT y.* FROM calls y WHERE y.id = ANY (@last_seen_waiting::uuid[]) AND y.outcome IN ('', 'unknown') AND y.state <> 'talking'
) m
JOIN sources s ON s.id = m.source_id AND (@any_number::boolean OR m.from_number = @number::text)
LEFT JOIN LATERAL (
    SELECT coalesce(c.answered_at, c.started_at) AS at, c.direction FROM calls c
    WHERE m.from_number <> '' AND (CASE WHEN c.direction = 'inbound' THEN c.from_number ELSE c.to_number END) = m.from_number
      AND c.direction <> 'internal' AND (c.outcome = 'answered' OR c.state = 'talking')
      AND coalesce(c.answered_at, c.started_at) BETWEEN m.started_at AND m.started_at + make_interval(secs => sqlc.arg(window_s)::int)
    ORDER BY coalesce(c.answered_at, c.started_at) LIMIT 1
) reached ON true
LEFT JOIN LATERAL (
    SELECT k.written_at, k.outcome FROM (
        SELECT n.id, n.written_at, n.outcome FROM callback_notes n WHERE n.call_id = m.id AND n.covers_to IS NOT NULL
        UNION ALL
        SELECT n.id, n.written_at, n.outcome FROM callback_notes n
        WHERE m.from_number <> '' AND n.number = m.from_number AND n.covers_to >= m.started_at
          AND (m.id = ANY (n.call_ids) OR (n.site_id = m.site_id AND n.covers_to >= coalesce(m.ended_at, m.started_at)
               AND n.covers_to <= m.started_at + make_interval(secs => sqlc.arg(window_s)::int)))
    ) k ORDER BY k.written_at, k.id LIMIT 1
) closed ON true
WHERE s.provider <> 'import'
  -- A new source fetches its provider's history, which was dealt with before we came.
  AND NOT (m.recovered AND m.started_at < s.created_at - interval '24 hours')
  AND (NOT sqlc.arg(open_only)::boolean OR (reached.at IS NULL AND closed.written_at IS NULL));

-- Calls to these numbers that nobody took. Numbers are indexed backwards.
-- name: CallbackTries :many
SELECT c.to_number, c.site_id, c.started_at FROM calls c
WHERE reverse(c.to_number) = ANY (ARRAY(SELECT reverse(unnest(@numbers::text[]))))
  AND c.direction = 'outbound' AND c.direction <> 'inbound'
  AND c.outcome IN ('abandoned', 'missed', 'voicemail') AND c.started_at >= @since
ORDER BY c.started_at;

-- name: CallbackLock :exec
SELECT pg_advisory_xact_lock(5, hashtext(@caller::text));

-- name: CallbackClaims :many
SELECT * FROM callback_claims WHERE until > @now ORDER BY until;

-- name: CallbackClaim :exec
INSERT INTO callback_claims (call_id, claimed_by, until) VALUES (@call_id, @claimed_by, @until)
ON CONFLICT (call_id) DO UPDATE SET claimed_by = excluded.claimed_by, until = excluded.until;

-- Claims that lapsed go too, so the table never needs pruning.
-- name: CallbackRelease :exec
DELETE FROM callback_claims WHERE call_id IN (
    SELECT k.call_id FROM callback_claims k WHERE k.call_id = ANY (@call_ids::uuid[]) OR k.until <= @now FOR UPDATE SKIP LOCKED
);

-- name: CallbackNoteAdd :exec
INSERT INTO callback_notes (site_id, number, call_id, call_ids, owed_since, covers_to, outcome, note, written_by, written_at)
VALUES (@site_id, @number, @call_id, @call_ids, @owed_since, @covers_to, @outcome, @note, @written_by, @written_at);

-- name: CallbackNotes :many
SELECT * FROM callback_notes
WHERE written_at >= @since AND (number = ANY (@numbers::text[]) OR call_id = ANY (@call_ids::uuid[]))
ORDER BY written_at DESC, id DESC;

-- name: CallbackClosings :many
SELECT * FROM callback_notes
WHERE site_id = ANY (@site_ids::int[]) AND written_at >= @since AND outcome <> 'retry'
ORDER BY written_at DESC, id DESC LIMIT @max_rows OFFSET @skip;

-- name: CallbackReopen :execrows
UPDATE callback_notes SET covers_to = NULL, reopened_by = @reopened_by
WHERE written_at >= @closed_at AND covers_to IS NOT NULL
  AND (call_ids && @call_ids::uuid[] OR (written_at = @closed_at AND site_id = @site_id AND number = @number AND number <> ''))
  AND (@anyones::boolean OR written_by = @reopened_by);
