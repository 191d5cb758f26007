-- name: AuditInsert :one
INSERT INTO audit_log (at, actor, via, address, action, detail, outcome)
VALUES (@at, @actor, @via, @address, @action, @detail, @outcome)
RETURNING id;

-- name: AuditFinish :exec
UPDATE audit_log SET detail = @detail, outcome = @outcome WHERE id = @id AND outcome = 'unfinished';

-- name: AuditSearch :many
SELECT * FROM audit_log
WHERE id < @before_id AND at >= @from_at AND at < @to_at
  AND (@actor::text = '' OR actor = @actor)
  AND (@action::text = '' OR action = @action)
  AND (@outcome::text = '' OR outcome = @outcome)
  AND (@words::text = '' AND @mentions::text = ''
    OR @words <> '' AND strpos(lower(concat_ws(' ', actor, address, action, detail)), lower(@words)) > 0
    OR @mentions <> '' AND detail ~ @mentions)
ORDER BY id DESC LIMIT @most;

-- These two hop along an index from one value to the next, where DISTINCT would read all of it.

-- name: AuditActors :many
WITH RECURSIVE hop AS (
    SELECT min(l.actor) AS name FROM audit_log l WHERE l.actor > ''
    UNION ALL
    SELECT (SELECT min(l.actor) FROM audit_log l WHERE l.actor > hop.name) FROM hop WHERE hop.name IS NOT NULL
)
SELECT name::text FROM hop WHERE name IS NOT NULL;

-- name: AuditActions :many
WITH RECURSIVE hop AS (
    SELECT min(l.action) AS name FROM audit_log l
    UNION ALL
    SELECT (SELECT min(l.action) FROM audit_log l WHERE l.action > hop.name) FROM hop WHERE hop.name IS NOT NULL
)
SELECT name::text FROM hop WHERE name IS NOT NULL;

-- A removal that names no source is of them all.
-- name: SimulatedSinceRemoval :one
SELECT EXISTS (
    SELECT FROM audit_log r WHERE r.action = 'simulate.run' AND r.outcome = 'done' AND NOT EXISTS (
        SELECT FROM audit_log d WHERE d.action = 'simulate.remove' AND d.outcome = 'done' AND d.id > r.id
          AND (d.detail NOT LIKE '%--source%' OR substring(d.detail, '--source (\S+)') = substring(r.detail, '--source (\S+)'))));

-- name: AuditHas :one
SELECT EXISTS (
    SELECT FROM audit_log
    WHERE at >= @since AND actor = @actor AND via = @via AND action = @action AND detail = @detail AND outcome = @outcome
);

-- name: AuditPrune :execrows
DELETE FROM audit_log WHERE id IN (
    SELECT old.id FROM audit_log old
    WHERE old.at < @before
      -- Adding 0 has the planner read these few lines by their time, and not all lines by their id.
      AND old.id < (SELECT min(w.id + 0) FROM audit_log w WHERE w.at >= @before AND w.at < @witness_before)
    ORDER BY old.id LIMIT @most
);
