-- name: FormClaim :execrows
INSERT INTO form_replies (id, until) VALUES (@id, @until)
ON CONFLICT (id) DO UPDATE SET until = excluded.until, sealed = NULL WHERE form_replies.until <= @now::timestamptz;

-- name: FormReply :one
SELECT sealed FROM form_replies WHERE id = @id AND until > @now::timestamptz;

-- Each form clears away those before it, which keeps the table small without a timer.
-- name: FormFinish :exec
WITH expired AS (
    DELETE FROM form_replies d WHERE d.id IN (
        SELECT o.id FROM form_replies o WHERE o.until <= @now::timestamptz AND o.id <> @id::bytea FOR UPDATE SKIP LOCKED)
)
UPDATE form_replies f SET sealed = @sealed::bytea, until = @until::timestamptz WHERE f.id = @id::bytea;

-- name: FormForget :exec
DELETE FROM form_replies WHERE id = @id;
