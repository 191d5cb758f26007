-- name: DigestList :many
SELECT * FROM digests ORDER BY user_id, period DESC;

-- name: DigestPut :exec
INSERT INTO digests AS d (user_id, period, day, hour, since) VALUES (@user_id, @period, @day, @hour, @since)
ON CONFLICT (user_id, period) DO UPDATE SET day = excluded.day, hour = excluded.hour, since = excluded.since
WHERE (d.day, d.hour) <> (excluded.day, excluded.hour);

-- name: DigestDelete :exec
DELETE FROM digests WHERE user_id = @user_id AND period = @period;

-- name: DigestSendList :many
SELECT * FROM digest_sends WHERE tried_at > @after ORDER BY tried_at DESC, asked_minute DESC, period;

-- name: DigestSendClaim :execrows
INSERT INTO digest_sends AS s (user_id, period, first_day, asked_minute, state, attempts, tried_at)
VALUES (@user_id, @period, @first_day, @asked_minute, 'sending', @attempts, @tried_at)
ON CONFLICT (user_id, period, first_day, asked_minute) DO UPDATE SET state = 'sending', attempts = excluded.attempts, tried_at = excluded.tried_at, error = ''
WHERE s.state = 'retrying' AND s.attempts = excluded.attempts - 1;

-- name: DigestSendFinish :exec
UPDATE digest_sends SET state = @state, error = @error
WHERE user_id = @user_id AND period = @period AND first_day = @first_day AND asked_minute = @asked_minute;

-- name: DigestSendPrune :exec
DELETE FROM digest_sends WHERE tried_at < @before;
