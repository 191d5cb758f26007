-- Whoever stores or deletes rollups holds this. It reads `settings` first, which a restore locks
-- before any other table, so that the two queue and do not deadlock.
-- name: RollupLock :exec
SELECT pg_advisory_xact_lock(7315, 1) FROM (SELECT count(*) FROM settings) AS held;

-- name: RollupMarks :many
SELECT * FROM rollup_marks;

-- name: RollupMarksExist :one
SELECT EXISTS (SELECT FROM rollup_marks);

-- name: RollupMarksTake :many
DELETE FROM rollup_marks WHERE ctid = ANY (ARRAY(SELECT m.ctid FROM rollup_marks m LIMIT @max_rows)) RETURNING *;

-- name: RollupsReaching :many
SELECT kind, monthly, site_id, from_at, to_at, reach_from, reach_to, callers FROM rollups WHERE reach_to > @from_at AND reach_from < @to_at;

-- name: RollupsDelete :exec
DELETE FROM rollups r
USING (SELECT unnest(@kinds::text[]) AS kind, unnest(@monthlies::boolean[]) AS monthly, unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at) w
WHERE r.kind = w.kind AND r.monthly = w.monthly AND r.site_id = w.site_id AND r.from_at = w.from_at;

-- name: RollupsDeleteDuring :exec
DELETE FROM rollups WHERE kind = @kind AND monthly IN (false, true) AND site_id = @site_id AND from_at < @to_at AND to_at > @from_at;

-- name: RollupsDeleteAll :exec
DELETE FROM rollups;

-- name: RollupAdd :exec
INSERT INTO rollups (kind, monthly, site_id, from_at, to_at, basis, valid_from, valid_until, reach_from, reach_to, callers, sums)
VALUES (@kind, @monthly, @site_id, @from_at, @to_at, @basis, @valid_from, @valid_until, @reach_from, @reach_to,
        ARRAY(SELECT DISTINCT caller_group(c.number, c.id) FROM (SELECT unnest(@numbers::text[]) AS number, unnest(@call_ids::uuid[]) AS id) c),
        coalesce(@sums::bytea, ''));

-- The rollups that lie wholly within some stretches. Their callers come only where a mark may concern them.
-- name: RollupsWithin :many
SELECT r.site_id, r.from_at, r.to_at, r.basis, r.reach_from, r.reach_to,
       (CASE WHEN r.reach_to > @marked_from::timestamptz AND r.reach_from < @marked_to::timestamptz THEN r.callers END)::int[] AS callers,
       (CASE WHEN @with_sums::boolean THEN r.sums END)::bytea AS sums
FROM (SELECT unnest(@site_ids::int[]) AS site_id, unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (
    SELECT x.* FROM rollups x
    WHERE x.kind = @kind AND x.monthly = @monthly AND x.site_id = w.site_id AND x.from_at >= w.from_at AND x.from_at < w.to_at AND x.to_at <= w.to_at
      AND x.valid_from <= @now::timestamptz AND x.valid_until > @now::timestamptz
    OFFSET 0 -- Keeps it to one probe for each stretch, whatever the statistics say.
) r;

-- The first call of each stretch that has one, with the stretch's place from 1.
-- name: RollupFirstCalls :many
SELECT w.place::int AS place, oldest.started_at
FROM (SELECT generate_subscripts(@site_ids::int[], 1) AS place, unnest(@site_ids::int[]) AS site_id,
             unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (SELECT c.started_at FROM calls c WHERE c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at
         ORDER BY c.started_at LIMIT 1) oldest;

-- The calls that may yet change the call-backs with no event, by expiring or by lasting long enough.
-- name: RollupLiveCalls :many
SELECT c.site_id, c.started_at, c.expires_at::timestamptz AS expires_at, c.direction, coalesce(c.answered_at, c.started_at)::timestamptz AS connected_at,
       (CASE WHEN c.direction = 'inbound' THEN c.from_number ELSE c.to_number END)::text AS party
FROM calls c WHERE c.expires_at > @now::timestamptz;

-- The places, from 1, of the stretches that have a call, or may have a call-back that another site handed over.
-- name: RollupStretchesInUse :many
SELECT w.place::int AS place
FROM (SELECT generate_subscripts(@site_ids::int[], 1) AS place, unnest(@site_ids::int[]) AS site_id,
             unnest(@froms::timestamptz[]) AS from_at, unnest(@tos::timestamptz[]) AS to_at) w,
LATERAL (
    (SELECT c.started_at FROM calls c WHERE c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at ORDER BY c.started_at LIMIT 1)
    UNION ALL
    (SELECT a.done_at FROM callback_actions a WHERE a.to_site_id = w.site_id AND a.done_at >= w.from_at AND a.owed_since < w.to_at + interval '8 days' LIMIT 1)
    LIMIT 1
) used ORDER BY 1;
