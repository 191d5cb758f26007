-- +goose Up

-- One row: for how many days raw events are kept. 0 means forever.
CREATE TABLE retention (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    days     integer NOT NULL DEFAULT 400 CHECK (days = 0 OR days >= 31)
);
INSERT INTO retention DEFAULT VALUES;

-- A pruned event has an empty head. No other has, since a head begins with the method.
CREATE INDEX events_unpruned ON events (received_at, id) WHERE octet_length(head) > 0;

-- A caller who was erased. `digests` are keyed hashes of the ways to write their
-- number. There are few enough numbers to try them all, so the hashes' key is
-- sealed with the one that is kept outside the database.
CREATE TABLE erasures (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    alias       text        NOT NULL UNIQUE,
    digests     bytea[]     NOT NULL,
    sealed_key  bytea       NOT NULL,
    erased_at   timestamptz NOT NULL,
    erased_by   text        NOT NULL,
    finished    boolean     NOT NULL DEFAULT false,
    calls       integer     NOT NULL DEFAULT 0,
    events      integer     NOT NULL DEFAULT 0,
    notes       integer     NOT NULL DEFAULT 0
);
