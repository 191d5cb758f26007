-- +goose Up

-- What each instance last said of itself. An instance is a data folder. One that
-- stops cleanly with an empty spool deletes its row. Times are the database's own,
-- since that is the one clock that all instances share.
CREATE TABLE instances (
    id              text        PRIMARY KEY,
    -- The process that wrote the row, since two may share a folder during a restart.
    holder          text        NOT NULL,
    host            text        NOT NULL,
    folder          text        NOT NULL,
    reported_at     timestamptz NOT NULL,
    stopped         boolean     NOT NULL,
    spooled         bigint      NOT NULL,
    spooling        boolean     NOT NULL,
    refusing        boolean     NOT NULL,
    unreadable      text        NOT NULL,
    unproven        text        NOT NULL,
    clock_leap_ms   bigint      NOT NULL,
    locked_sources  integer[]   NOT NULL,
    -- An admin has said that its clock is right, and it has yet to hear so.
    clock_confirmed boolean     NOT NULL DEFAULT false,
    -- Set on a row that came out of a backup, until its instance reports.
    restored_at     timestamptz
);

-- Deliveries that named a source's own account and were answered 403. The run
-- counts only while the source's newest webhook and its secrets are the ones noted here.
CREATE TABLE rejection_runs (
    source_id      integer     PRIMARY KEY,
    after_event_id bigint      NOT NULL,
    secrets_hash   bytea       NOT NULL,
    first_at       timestamptz NOT NULL,
    deliveries     bigint      NOT NULL,
    cause          text        NOT NULL
);
