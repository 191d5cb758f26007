-- PostgreSQL counts the bad checksums that any session meets, a vacuum's included.
-- name: DamageRead :one
SELECT (d.met_at IS NOT NULL)::boolean AS found, coalesce(d.places, '')::text AS places,
       coalesce(d.checked_at < greatest(
           pg_postmaster_start_time(), now() - interval '24 hours',
           CASE WHEN d.met_at IS NULL THEN (SELECT checksum_last_failure FROM pg_catalog.pg_stat_database WHERE datname = current_database()) END
       ), true)::boolean AS due
FROM (SELECT) one LEFT JOIN damage_checks d ON d.file_node = pg_relation_filenode('damage_checks')::bigint;

-- New damage makes a reading due. What was met before the last reading began is that reading's to judge.
-- name: DamageMeet :exec
INSERT INTO damage_checks AS d (file_node, checked_at, met_at, places)
VALUES (pg_relation_filenode('damage_checks')::bigint, 'epoch', now() - make_interval(secs => @seconds_ago::float8), '')
ON CONFLICT (only_row) DO UPDATE
SET file_node = excluded.file_node, met_at = excluded.met_at,
    checked_at = CASE WHEN d.met_at IS NOT NULL AND d.file_node = excluded.file_node THEN d.checked_at ELSE excluded.checked_at END,
    places = CASE WHEN d.file_node = excluded.file_node THEN d.places ELSE '' END
WHERE d.file_node <> excluded.file_node OR d.checked_at < excluded.met_at;

-- A reading that found nothing ends the damage only if it is conclusive, and says nothing of what was met after it began.
-- name: DamageRecord :exec
INSERT INTO damage_checks AS d (file_node, checked_at, met_at, places)
VALUES (pg_relation_filenode('damage_checks')::bigint, @began_at, CASE WHEN @places::text <> '' THEN now() END, @places)
ON CONFLICT (only_row) DO UPDATE
SET file_node = excluded.file_node, checked_at = excluded.checked_at, places = excluded.places,
    met_at = coalesce(excluded.met_at, CASE WHEN d.file_node = excluded.file_node AND NOT @conclusive::boolean THEN d.met_at END)
WHERE d.file_node <> excluded.file_node
   OR (d.checked_at <= excluded.checked_at AND (excluded.met_at IS NOT NULL OR coalesce(d.met_at, 'epoch') <= excluded.checked_at));

-- name: DamageGapAdd :exec
INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message)
VALUES ('downtime', 0, 0, @from_at, @to_at::timestamptz, 'Some of what the phone system sent in this time was lost to damage on the database''s disk.');

-- A replay of every event that is left. The earliest time stands for no limit.
-- name: DamageReplayAdd :one
INSERT INTO replays (started_at, started_by, source_id, since, until, dead_only, dry_run, after_id, up_to_id, reached_id)
SELECT @now, 'repair', 0, '0001-01-01Z', '0001-01-01Z', false, false, 0, coalesce(max(e.id), 0), 0 FROM events e RETURNING id;
