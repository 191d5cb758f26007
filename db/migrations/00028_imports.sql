-- +goose Up

-- The rows that a file brought and that an earlier file had stored already. An
-- imported event stays until every import that added or shares it is undone.
CREATE TABLE import_shares (
    import_id bigint NOT NULL,
    event_id  bigint NOT NULL,
    PRIMARY KEY (import_id, event_id)
);
CREATE INDEX import_shares_event ON import_shares (event_id);

-- Calls whose events and facts are kept, but which have no row in `calls`: an imported
-- row without an id that a provider also tells of, and a call that an admin made as a test.
CREATE TABLE left_out_calls (
    call_id    uuid        PRIMARY KEY,
    started_at timestamptz NOT NULL,
    reason     text        NOT NULL CHECK (reason IN ('overlap', 'test')),
    -- Only of a test call.
    source_id  integer     NOT NULL DEFAULT 0,
    site_id    integer     NOT NULL DEFAULT 0
);
CREATE INDEX left_out_calls_started ON left_out_calls (reason, started_at);

-- Periods of four hours in which rows without an id must be matched with providers' calls again.
-- A period may be here many times: with a unique key, a write could hide behind a check that is under way.
CREATE TABLE overlap_checks (
    period timestamptz NOT NULL
);
CREATE INDEX overlap_checks_period ON overlap_checks (period);

CREATE FUNCTION overlap_period(at timestamptz) RETURNS timestamptz LANGUAGE sql STABLE
AS 'SELECT to_timestamp(floor(date_part(''epoch'', at) / 14400) * 14400)';

-- No row without an id began later than this, so later calls need no check.
ALTER TABLE settings ADD unnamed_rows_until timestamptz;
UPDATE settings SET unnamed_rows_until = (SELECT max(started_at) + interval '1 day' FROM imports);
INSERT INTO overlap_checks
SELECT DISTINCT overlap_period(c.started_at) FROM calls c
WHERE EXISTS (SELECT FROM imports) AND c.provider_call_id LIKE 'row-%';

-- A number, queue or extension that was moved away from a site with its calls from `since` on.
-- Rows that name that site go along, if they had been imported by then.
CREATE TABLE mapping_moves (
    kind        text        NOT NULL,
    value       text        NOT NULL,
    since       timestamptz NOT NULL,
    site_id     integer     NOT NULL,
    imported_by timestamptz NOT NULL
);
