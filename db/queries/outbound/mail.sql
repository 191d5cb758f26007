-- name: MailFailureAdd :exec
INSERT INTO mail_failures AS f (recipient, since, tried_at, attempts, cure) VALUES (@recipient, @now, @now, 1, @cure)
ON CONFLICT (recipient) DO UPDATE SET tried_at = excluded.tried_at, attempts = f.attempts + 1, cure = excluded.cure;

-- name: MailFailureEnd :exec
DELETE FROM mail_failures WHERE recipient IN ('', @recipient::text);

-- name: MailFailureClear :exec
DELETE FROM mail_failures;

-- name: MailFailureList :many
SELECT * FROM mail_failures ORDER BY recipient;
