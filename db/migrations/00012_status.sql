-- +goose Up

-- Rejected deliveries, counted by minute and cause. Causes are a fixed list, so
-- a flood adds no rows. Source 0 is an address that names no source.
CREATE TABLE rejections (
    minute     timestamptz NOT NULL,
    source_id  integer     NOT NULL,
    cause      text        NOT NULL,
    deliveries bigint      NOT NULL,
    detail     text        NOT NULL,
    PRIMARY KEY (minute, source_id, cause)
);

-- The worst that the backlog was seen to be in each minute. A minute with no
-- row is one in which no instance could look.
CREATE TABLE backlog_samples (
    minute     timestamptz PRIMARY KEY,
    depth      bigint      NOT NULL,
    live_depth bigint      NOT NULL,
    age_ms     bigint      NOT NULL
);

-- How far our clock was ahead of the Date on a provider's latest API reply.
CREATE TABLE clock_readings (
    source_id integer     PRIMARY KEY,
    read_at   timestamptz NOT NULL,
    ahead_ms  bigint      NOT NULL
);
