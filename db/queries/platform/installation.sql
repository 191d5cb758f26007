-- name: InstallationRead :one
SELECT id, replaced FROM installation;

-- name: InstallationNoteObjects :exec
UPDATE installation SET objects = @objects WHERE objects <> @objects;

-- A time whose webhooks may be lost. The providers believe that they delivered
-- them, so a scheduled sweep would not ask for them.
-- name: GapRecord :exec
WITH wanted AS (
    INSERT INTO reconciliation AS r (source_id, wanted_from, wanted_cause, wanted_count)
    SELECT s.id, (sqlc.arg(from_at)::timestamptz) - interval '1 hour', 'restore', 1 FROM sources s WHERE s.removed_at IS NULL
    ON CONFLICT (source_id) DO UPDATE
    SET wanted_from = least(r.wanted_from, excluded.wanted_from), wanted_cause = 'restore', wanted_count = r.wanted_count + 1
)
INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message)
VALUES ('downtime', 0, 0, @from_at::timestamptz, @to_at::timestamptz, @message);
