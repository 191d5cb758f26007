-- Takes or renews a duty, and returns when it was last renewed by anyone.
-- No row means that another instance has it. A lease from the future was taken by a clock that had leapt.
-- name: DutyTake :one
INSERT INTO duties AS d (name, holder, renewed_at, until) VALUES (@name, @holder, @now, @until)
ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, renewed_at = excluded.renewed_at, until = excluded.until
WHERE d.holder = excluded.holder OR d.until <= excluded.renewed_at OR d.renewed_at > excluded.until + interval '1 minute'
RETURNING coalesce((SELECT before.renewed_at FROM duties before WHERE before.name = @name), @now)::timestamptz AS previous;

-- name: DutyLeave :exec
UPDATE duties SET until = renewed_at WHERE holder = @holder;
