-- name: GroupTargetList :many
SELECT * FROM group_targets ORDER BY first_day;

-- name: GroupTargetSet :exec
WITH overruled AS (
    DELETE FROM group_targets g WHERE g.first_day > @first_day
)
INSERT INTO group_targets (first_day, target_s, short_s) VALUES (@first_day, @target_s, @short_s)
ON CONFLICT (first_day) DO UPDATE SET target_s = excluded.target_s, short_s = excluded.short_s;

-- name: TargetsLocked :one
SELECT targets_locked FROM settings;

-- name: TargetsLock :exec
UPDATE settings SET targets_locked = @locked;
