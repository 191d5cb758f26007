-- +goose Up

-- The providers' directories. `site` is the provider's own name for the site.
CREATE TABLE extensions (
    id     text PRIMARY KEY,
    kind   text NOT NULL,
    name   text NOT NULL,
    number text NOT NULL,
    site   text NOT NULL
);

ALTER TABLE feeds
    -- When a probe last found that nothing was missing.
    ADD confirmed_at timestamptz,
    -- When a probe last found a call that no webhook had told of, when that
    -- webhook was due, and when the first of this run of missing ones was.
    ADD missed_at    timestamptz,
    ADD missed_due   timestamptz,
    ADD missed_since timestamptz,
    ADD polled_at    timestamptz;

-- How far each source's record has been read. The year 1 means not yet.
CREATE TABLE reconciliation (
    source_id       integer PRIMARY KEY,
    swept_to        timestamptz NOT NULL DEFAULT '0001-01-01Z',
    deep_at         timestamptz NOT NULL DEFAULT '0001-01-01Z',
    backfilled_to   timestamptz NOT NULL DEFAULT '0001-01-01Z',
    -- A sweep that was asked for, from when, and why.
    wanted_from     timestamptz,
    wanted_cause    text        NOT NULL DEFAULT '',
    wanted_count    integer     NOT NULL DEFAULT 0,
    failures        integer     NOT NULL DEFAULT 0,
    failing_since   timestamptz NOT NULL DEFAULT '0001-01-01Z',
    last_error      text        NOT NULL DEFAULT '',
    probe_error     text        NOT NULL DEFAULT '',
    poll_error      text        NOT NULL DEFAULT '',
    directory_error text        NOT NULL DEFAULT ''
);

CREATE TABLE subscriptions (
    source_id    integer PRIMARY KEY,
    provider_id  text        NOT NULL,
    setup        text        NOT NULL,
    expires_at   timestamptz NOT NULL,
    checked_at   timestamptz NOT NULL,
    lapsed_at    timestamptz NOT NULL,
    lapse_reason text        NOT NULL,
    restored_at  timestamptz NOT NULL,
    last_error   text        NOT NULL
);

CREATE TABLE sweeps (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id   integer     NOT NULL,
    cause       text        NOT NULL,
    started_at  timestamptz NOT NULL,
    finished_at timestamptz NOT NULL,
    from_at     timestamptz NOT NULL,
    to_at       timestamptz NOT NULL,
    listed      integer     NOT NULL,
    stored      integer     NOT NULL,
    recovered   integer     NOT NULL,
    corrected   integer     NOT NULL,
    error       text        NOT NULL
);
CREATE INDEX sweeps_started ON sweeps (started_at);

-- Calls whose details have been asked for, so that each is asked once.
CREATE TABLE detail_requests (
    call_id  uuid PRIMARY KEY,
    asked_at timestamptz NOT NULL,
    tries    integer     NOT NULL,
    answered boolean     NOT NULL
);

-- Recent requests to a provider's API. It is here and not in memory so that
-- every instance and command counts against the same limit.
CREATE TABLE api_limits (
    source_id  integer       NOT NULL,
    name       text          NOT NULL,
    sent_at    timestamptz[] NOT NULL DEFAULT '{}',
    purposes   text[]        NOT NULL DEFAULT '{}',
    held_until timestamptz   NOT NULL DEFAULT '0001-01-01Z',
    PRIMARY KEY (source_id, name)
) WITH (fillfactor = 30);
