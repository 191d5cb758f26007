-- These only fetch. Which calls make a row, and what clears it, is decided in internal/insight/callback.

-- The calls whose callers may have a row at these sites and times: those that nobody took, and
-- those that someone put back on the list or handed there. The conditions on `calls` repeat those of calls_missed.
-- name: CallbackCandidates :many
WITH wanted AS (
    SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at
)
SELECT c.id, c.from_number FROM wanted w CROSS JOIN LATERAL (
    SELECT m.id, m.from_number FROM calls m
    WHERE m.site_id = w.site_id AND m.started_at >= w.from_at AND m.started_at < w.to_at
      AND m.direction = 'inbound' AND (m.outcome IN ('abandoned', 'missed', 'voicemail') OR m.stranded)
      AND m.source_id NOT IN (SELECT s.id FROM sources s WHERE s.provider = 'import')
    OFFSET 0 -- Keeps it to one range for each site. The planner would read every missed call.
) c
UNION ALL
SELECT DISTINCT c.id, c.from_number FROM callback_actions a JOIN calls c ON c.id = a.call_id
CROSS JOIN LATERAL (VALUES (c.site_id), (a.site_id), (a.to_site_id)) AS held (site_id) JOIN wanted w ON w.site_id = held.site_id
WHERE a.done_at >= @earliest_put_off AND greatest(a.done_at, a.until) >= sqlc.arg(earliest)::timestamptz
  AND a.kind IN ('claim', 'try', 'reopen')
  -- A case that was handed on may prove to have begun before the call that its action names.
  AND c.started_at < w.to_at + (CASE WHEN a.to_site_id IS NULL THEN interval '0' ELSE interval '7 days' END)
UNION ALL
SELECT c.id, c.from_number FROM calls c WHERE c.id = ANY (@last_seen_waiting::uuid[]);

-- The calls to and from some numbers, and some calls that have no number. Those from a number that is not a patient's are left out.
-- The first conditions repeat those of calls_by_caller, and the second those of calls_live.
-- name: CallbackCalls :many
SELECT c.id, c.site_id, c.direction, c.state, c.outcome, c.from_number, c.to_number, c.queue,
       c.started_at, c.answered_at, c.ended_at, c.expires_at, c.wait_s, c.talk_s, c.blocked, c.stranded, c.machine,
       (c.waiting_since IS NOT NULL)::boolean AS waited,
       -- A new source fetches its provider's history, which was dealt with before we came.
       (s.provider = 'import' OR c.recovered AND c.started_at < s.created_at - interval '24 hours')::boolean AS historical,
       c.source_id
FROM (
    SELECT x.* FROM unnest(@numbers::text[]) AS n(number) CROSS JOIN LATERAL (
        SELECT p.* FROM calls p
        WHERE (CASE WHEN p.direction = 'inbound' THEN p.from_number ELSE p.to_number END) = n.number
          AND p.direction <> 'internal' AND (p.outcome <> '' OR p.state = 'talking')
          AND p.started_at >= sqlc.arg(from_at)::timestamptz AND p.started_at < sqlc.arg(to_at)::timestamptz
        OFFSET 0 -- Keeps it to one probe for each number, whatever the statistics say.
    ) x
    UNION ALL
    SELECT y.* FROM calls y
    WHERE y.expires_at IS NOT NULL AND y.state = 'waiting' AND y.outcome = '' AND y.direction = 'inbound'
      AND coalesce(y.from_number = ANY (@numbers::text[]) AND y.started_at >= sqlc.arg(from_at)::timestamptz AND y.started_at < sqlc.arg(to_at)::timestamptz, false)
    UNION ALL
    SELECT z.* FROM calls z WHERE z.id = ANY (@withheld::uuid[])
) c JOIN sources s ON s.id = c.source_id
WHERE NOT (c.direction = 'inbound' AND (c.site_id, c.from_number) IN (SELECT i.site_id, i.number FROM ignored_at_sites i));

-- By call as well as by number, since a replay may spell a call's number differently.
-- name: CallbackActions :many
SELECT a.* FROM callback_actions a
WHERE (a.number = ANY (@numbers::text[]) OR a.call_id = ANY (@call_ids::uuid[])) AND coalesce(a.done_at >= sqlc.arg(since)::timestamptz, false)
ORDER BY a.id;

-- name: CallbackLock :exec
SELECT pg_advisory_xact_lock(5, hashtext(@caller::text));

-- name: CallbackActionAdd :exec
INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, until, undoes, outcome, note, to_person, to_site_id, done_by, done_at)
VALUES (@kind, @site_id, @number, @call_id, @call_ids, @owed_since, @until, @undoes, @outcome, @note, @to_person, @to_site_id, @done_by, @done_at);

-- The callers on whom a claim has yet to lapse. It may have ended in some other way.
-- name: CallbackClaimedCallers :many
SELECT DISTINCT c.id, c.from_number FROM callback_actions a JOIN calls c ON c.id = a.call_id
WHERE a.kind = 'claim' AND a.until > sqlc.arg(now)::timestamptz AND (c.site_id = ANY (@site_ids::int[]) OR a.site_id = ANY (@site_ids::int[]));

-- Someone who can sign in and see the site. The lock makes their removal wait, so that it frees this row too.
-- name: CallbackColleagueLock :many
SELECT u.id FROM users u
WHERE u.email = @email AND u.password_hash <> ''
  AND (u.all_sites OR EXISTS (SELECT FROM user_sight s WHERE s.user_id = u.id AND s.site_id = @site_id))
FOR SHARE OF u;

-- name: CallbackNotes :many
SELECT sqlc.embed(a),
       coalesce((SELECT u.done_by FROM callback_actions u WHERE u.undoes = a.id AND u.undoes <> 0 LIMIT 1), '')::text AS reopened_by
FROM callback_actions a
WHERE a.site_id = ANY (@site_ids::int[]) AND a.done_at >= @since AND a.kind IN ('try', 'note', 'close')
ORDER BY a.done_at DESC, a.id DESC LIMIT @max_rows OFFSET @skip;
