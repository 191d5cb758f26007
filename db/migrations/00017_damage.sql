-- +goose Up
-- One row, or none before the first check: what is known of damage to the database's own files.
CREATE TABLE damage_checks (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- This table's own file. A restore makes new files, and a row about other files is ignored.
    file_node  bigint      NOT NULL,
    -- When the last whole reading began.
    checked_at timestamptz NOT NULL,
    -- When a reading or a query last met damage. Null once it is gone.
    met_at     timestamptz,
    -- Where it is, in words. Empty until a reading has found it.
    places     text        NOT NULL
);
