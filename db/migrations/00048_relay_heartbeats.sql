-- +goose Up

-- The latest heartbeat of each source that a relay feeds. Its times are by the clock of the instance that heard it.
CREATE TABLE relay_heartbeats (
    source_id integer     PRIMARY KEY,
    heard_at  timestamptz NOT NULL,
    state     text        NOT NULL,
    since     timestamptz NOT NULL, -- when the relay was last current
    ahead_ms  bigint      NOT NULL, -- how far our clock was ahead of the relay's
    detail    text        NOT NULL,
    log_error text        NOT NULL
);
