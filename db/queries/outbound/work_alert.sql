-- name: WorkAlertList :many
SELECT a.site_id, a.callers, a.wait_min, a.nobody, a.callbacks,
    array(SELECT p.user_id FROM work_alert_people p WHERE p.site_id = a.site_id ORDER BY 1)::int[] AS people
FROM work_alerts a;

-- name: WorkAlertPut :exec
WITH dropped AS (
    DELETE FROM work_alert_people p WHERE p.site_id = @site_id AND p.user_id <> ALL (coalesce(@people::int[], '{}'))
), added AS (
    INSERT INTO work_alert_people (site_id, user_id) SELECT @site_id, u.id FROM users u WHERE u.id = ANY (@people::int[]) ON CONFLICT DO NOTHING
)
INSERT INTO work_alerts (site_id, callers, wait_min, nobody, callbacks) VALUES (@site_id, @callers, @wait_min, @nobody, @callbacks)
ON CONFLICT (site_id) DO UPDATE SET callers = excluded.callers, wait_min = excluded.wait_min, nobody = excluded.nobody, callbacks = excluded.callbacks;
