-- name: BackupSettingsRead :one
SELECT * FROM backup_settings;

-- Makes the row if need be, and holds it until the transaction ends.
-- name: BackupSettingsLock :one
INSERT INTO backup_settings DEFAULT VALUES ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING *;

-- name: BackupSettingsSet :exec
UPDATE backup_settings SET folder = @folder, keep_days = @keep_days;

-- name: BackupRecipientSet :exec
UPDATE backup_settings SET recipient = @recipient, identity_sealed = @identity_sealed;

-- name: BackupIdentitySeal :exec
UPDATE backup_settings SET identity_sealed = @identity_sealed WHERE recipient = @recipient;

-- name: BackupSheetConfirm :exec
UPDATE backup_settings SET sheet_sealed = @sheet_sealed, sheet_by = @sheet_by, sheet_at = @sheet_at::timestamptz;

-- name: BackupStateRead :one
SELECT * FROM backup_state;

-- An installation with neither a site nor a source may be a new machine that waits for its restore.
-- name: BackupExpect :exec
INSERT INTO backup_state (expected_since)
SELECT @now::timestamptz WHERE EXISTS (SELECT FROM sites) OR EXISTS (SELECT FROM sources)
ON CONFLICT DO NOTHING;

-- name: BackupExpectAfresh :exec
UPDATE backup_state SET expected_since = @now, failures = 0, failed_at = NULL, failure = '';

-- name: BackupAsk :exec
INSERT INTO backup_state (expected_since, asked_at) VALUES (@now::timestamptz, @now::timestamptz)
ON CONFLICT (only_row) DO UPDATE SET asked_at = excluded.asked_at;

-- Held by the session, since a backup has no length that a lease could be set to.
-- name: BackupLock :one
SELECT pg_try_advisory_lock(7301, 41)::boolean;

-- name: BackupBegin :exec
UPDATE backup_state SET running_since = @now::timestamptz, tried_by = @instance, asked_at = NULL;

-- name: BackupSucceed :exec
UPDATE backup_state SET running_since = NULL, failures = 0, failed_at = NULL, failure = '',
    good_at = @taken_at::timestamptz, good_host = @host, good_path = @path, good_bytes = @bytes, good_shares_disk = @shares_disk;

-- name: BackupFail :exec
UPDATE backup_state SET running_since = NULL, failures = failures + 1, failed_at = @now::timestamptz, failure = @failure;

-- name: BackupDatabaseFolder :one
SELECT current_setting('data_directory')::text;
