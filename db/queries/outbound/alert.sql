-- name: AlertSettingsGet :one
SELECT (SELECT sealed FROM alert_settings)::bytea AS sealed;

-- name: AlertSettingsPut :exec
INSERT INTO alert_settings (sealed) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET sealed = excluded.sealed;

-- name: AlertLedgerGet :one
SELECT version, body FROM alert_ledgers WHERE name = $1;

-- Writes nothing if another instance has written since the ledger was read.
-- name: AlertLedgerSwap :execrows
INSERT INTO alert_ledgers AS l (name, version, body, updated_at) VALUES (@name, 1, @body, @now)
ON CONFLICT (name) DO UPDATE SET version = l.version + 1, body = excluded.body, updated_at = excluded.updated_at
WHERE l.version = @read_at::bigint;

-- name: AlertLedgerCopy :exec
INSERT INTO alert_ledgers (name, version, body, updated_at) VALUES (@name, 1, @body, @now)
ON CONFLICT (name) DO UPDATE SET body = excluded.body, updated_at = excluded.updated_at;

-- name: AlertLedgersOfOthers :many
SELECT body FROM alert_ledgers WHERE name <> @own AND name NOT LIKE 'site:%' ORDER BY name = 'shared' DESC, updated_at DESC LIMIT 20;

-- name: AlertLedgersPrune :exec
DELETE FROM alert_ledgers WHERE name <> 'shared' AND updated_at < @before
    AND name NOT IN (SELECT 'site:' || site_id FROM work_alerts);

-- name: AlertDowntimes :many
SELECT id, site_id, started_at, ended_at::timestamptz AS ended_at, message FROM incidents
WHERE id > @after_id AND code = 'downtime' AND ended_at > @since::timestamptz ORDER BY id;

-- name: AlertRefusalPut :exec
INSERT INTO alert_refusals (channel, refused_at, cure) VALUES (@channel, @now, @cure)
ON CONFLICT (channel) DO UPDATE SET refused_at = excluded.refused_at, cure = excluded.cure;

-- name: AlertRefusalEnd :exec
DELETE FROM alert_refusals WHERE channel = @channel;

-- name: AlertRefusalsSince :many
SELECT * FROM alert_refusals WHERE refused_at > @since ORDER BY refused_at DESC, channel;
