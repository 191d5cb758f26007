-- +goose Up

-- Each instance's own account of when it ran, and when it could not take webhooks.
-- A run is written only as far as everything taken during it is in the database.
CREATE TABLE custody_periods (
    instance   text        NOT NULL,
    kind       text        NOT NULL CHECK (kind IN ('ran', 'refused')),
    started_at timestamptz NOT NULL,
    ended_at   timestamptz NOT NULL,
    -- The run ended in a clean stop, so nothing more is expected of the instance.
    stopped    boolean     NOT NULL,
    PRIMARY KEY (instance, kind, started_at)
) WITH (fillfactor = 50);

CREATE INDEX incidents_ended ON incidents (ended_at);

ALTER TABLE pending
    -- An admin has given up on this dead event, so it raises nothing.
    ADD set_aside boolean NOT NULL DEFAULT false,
    -- When an event that a replay took from the dead was first parked.
    ADD parked_at timestamptz;

ALTER TABLE sweeps
    -- The start of the oldest call that the provider listed.
    ADD oldest_listed_at timestamptz,
    -- Nothing shows that the provider still remembered the window up to here.
    ADD forgotten_to     timestamptz;

UPDATE sweeps SET forgotten_to = least(to_at, started_at - interval '32 hours')
WHERE error = '' AND listed = 0 AND from_at < started_at - interval '32 hours';

CREATE OR REPLACE VIEW telling_sweeps AS
SELECT id, source_id, cause, started_at, from_at, to_at, error, listed, forgotten_to FROM sweeps
WHERE forgotten_to > from_at OR
      CASE WHEN cause = 'backfill' THEN error = '' AND listed = 0
           WHEN error = '' THEN cause <> 'scheduled' OR to_at - from_at BETWEEN interval '24 hours' AND interval '31 hours'
           ELSE cause = 'scheduled' AND to_at < started_at - interval '1 hour' END;
