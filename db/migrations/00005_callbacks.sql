-- +goose Up

-- Who is owed a call is derived from `calls`. These two indexes make that cost
-- one probe for each missed call, however long the history is.
CREATE INDEX calls_missed ON calls (site_id, started_at)
    WHERE direction = 'inbound' AND outcome IN ('abandoned', 'missed', 'voicemail');
CREATE INDEX calls_reached ON calls (
    (CASE WHEN direction = 'inbound' THEN from_number ELSE to_number END), (coalesce(answered_at, started_at))
) INCLUDE (direction) WHERE direction <> 'internal' AND (outcome = 'answered' OR state = 'talking');

-- Only what staff do is stored. Neither table refers to `calls`, whose rows a
-- replay may delete and make again under the same ids.

-- A claim holds whichever row of the list has that call among its attempts.
CREATE TABLE callback_claims (
    call_id    uuid        PRIMARY KEY,
    claimed_by text        NOT NULL,
    until      timestamptz NOT NULL
);

-- What came of a call-back. `call_id` is the row's first attempt and `call_ids`
-- all that were known. A note with `covers_to` closes those, and any other that
-- the number made to the site and that was over by then.
CREATE TABLE callback_notes (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id     integer     NOT NULL,
    number      text        COLLATE "C" NOT NULL,
    call_id     uuid        NOT NULL,
    call_ids    uuid[]      NOT NULL,
    owed_since  timestamptz NOT NULL,
    covers_to   timestamptz,
    outcome     text        NOT NULL,
    note        text        NOT NULL,
    written_by  text        NOT NULL,
    written_at  timestamptz NOT NULL,
    reopened_by text        NOT NULL DEFAULT ''
);
CREATE INDEX callback_notes_number ON callback_notes (number, covers_to);
CREATE INDEX callback_notes_call ON callback_notes (call_id);
CREATE INDEX callback_notes_written ON callback_notes (written_at);
