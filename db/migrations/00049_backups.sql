-- +goose Up

-- One row at most. Without it the defaults hold, and no identity has been made.
CREATE TABLE backup_settings (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    folder          text    NOT NULL DEFAULT '', -- empty for backups/ in the data folder
    keep_days       integer NOT NULL DEFAULT 7 CHECK (keep_days >= 0), -- 0 is off
    -- The public half of the identity, so that every instance encrypts for the same recovery sheet.
    recipient       text    NOT NULL DEFAULT '',
    -- A copy of the identity under the key, for a data folder that lacks its file. Losing it loses nothing.
    identity_sealed bytea,
    -- The recipient under the key, as they were when an admin confirmed the sheet. A change of either voids it.
    sheet_sealed    bytea,
    sheet_by        text    NOT NULL DEFAULT '',
    sheet_at        timestamptz
);

-- One row at most, made once there is something to back up. No backup holds it, so a restored
-- installation claims no backup that it has not taken.
CREATE TABLE backup_state (
    only_row         boolean     PRIMARY KEY DEFAULT true CHECK (only_row),
    expected_since   timestamptz NOT NULL,
    asked_at         timestamptz,
    running_since    timestamptz,
    -- The instance that made the last attempt.
    tried_by         text        NOT NULL DEFAULT '',
    -- Attempts that have failed since the last good backup.
    failures         integer     NOT NULL DEFAULT 0,
    failed_at        timestamptz,
    failure          text        NOT NULL DEFAULT '',
    good_at          timestamptz,
    good_host        text        NOT NULL DEFAULT '',
    good_path        text        NOT NULL DEFAULT '',
    good_bytes       bigint      NOT NULL DEFAULT 0,
    good_shares_disk boolean     NOT NULL DEFAULT false
);
