-- +goose Up

-- When the events with an id above `after_id`, up to `up_to_id`, were received.
-- It turns a search by time into one by id, and is written behind ingest, which
-- an index on `received_at` would slow. The times are null if there are no events.
CREATE TABLE event_spans (
    up_to_id bigint PRIMARY KEY,
    after_id bigint NOT NULL,
    first_at timestamptz,
    last_at  timestamptz
);

-- The event was done, and is here only because it is being replayed.
ALTER TABLE pending ADD was_done boolean NOT NULL DEFAULT false;

-- A replay or a dry run, and how far it has come. It walks the ids above
-- `after_id`, up to `up_to_id`. Source 0 and the year 1 set no bound.
CREATE TABLE replays (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at timestamptz NOT NULL,
    started_by text        NOT NULL,
    source_id  integer     NOT NULL,
    since      timestamptz NOT NULL,
    until      timestamptz NOT NULL,
    dead_only  boolean     NOT NULL,
    dry_run    boolean     NOT NULL,
    after_id   bigint      NOT NULL,
    up_to_id   bigint      NOT NULL,
    reached_id bigint      NOT NULL,
    -- Rises with every step, so that of two instances taking the same one only one counts.
    step       bigint      NOT NULL DEFAULT 0,
    -- The events that the workers have now.
    queued     bigint[]    NOT NULL DEFAULT '{}',
    events     bigint      NOT NULL DEFAULT 0,
    failed     bigint      NOT NULL DEFAULT 0,
    pruned     bigint      NOT NULL DEFAULT 0,
    ended_at   timestamptz,
    stopped_by text        NOT NULL DEFAULT ''
);

-- What a dry run found. It keeps ids and the names of fields, never a value, so
-- there is no caller's number here to prune or erase.
CREATE TABLE replay_calls (
    replay_id  bigint      NOT NULL REFERENCES replays ON DELETE CASCADE,
    call_id    uuid        NOT NULL,
    started_at timestamptz NOT NULL,
    -- 'added', 'changed', 'removed', or '' for a call that is here only for `joining`.
    effect     text        NOT NULL,
    fields     text[]      NOT NULL,
    -- Events that speak of the call only as today's parser reads them.
    joining    bigint[]    NOT NULL,
    PRIMARY KEY (replay_id, call_id)
);
