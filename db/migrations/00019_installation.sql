-- +goose Up

-- One row. A data folder uses only the database with its id, or one that a
-- restore has put in that one's place.
CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id       uuid   NOT NULL,
    replaced uuid[] NOT NULL DEFAULT '{}',
    -- What the migrations have made, as in 'TABLE events'. An older release
    -- reads it to clear away what it does not know, and nothing else.
    objects  text[] NOT NULL DEFAULT '{}'
);

-- A database that is in use takes its id from something that never changes in
-- it, so that its earlier backups come out with the same one.
INSERT INTO installation (id) VALUES (coalesce(
    (SELECT left(encode(sha256(timestamptz_send(at) || convert_to(actor || action, 'UTF8')), 'hex'), 32)::uuid FROM audit_log ORDER BY id LIMIT 1),
    (SELECT left(encode(sha256(timestamptz_send(created_at) || convert_to(name, 'UTF8')), 'hex'), 32)::uuid FROM sources ORDER BY id LIMIT 1),
    gen_random_uuid()));

-- After a restore, a data folder's copy of a source wins if it was changed later.
ALTER TABLE sources ADD changed_at timestamptz NOT NULL DEFAULT clock_timestamp();
