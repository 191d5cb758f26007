-- +goose Up

-- One row, or none until alerts are set up. It is sealed whole, since a webhook's address is its password.
CREATE TABLE alert_settings (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    sealed   bytea NOT NULL
);

-- What has been told and what is still to be sent: one ledger that all instances
-- share, and a copy of the one that each keeps in its data folder.
CREATE TABLE alert_ledgers (
    name       text        PRIMARY KEY,
    version    bigint      NOT NULL,
    body       jsonb       NOT NULL,
    updated_at timestamptz NOT NULL
);
