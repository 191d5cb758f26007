-- +goose Up

-- What events say of members of staff. A state is folded from these when it is read. They hold nothing of a caller.
CREATE TABLE staff_facts (
    event_id  bigint      NOT NULL,
    at        timestamptz NOT NULL,
    seen_at   timestamptz NOT NULL,
    sequence  bigint      NOT NULL,
    source_id integer     NOT NULL,
    position  integer     NOT NULL,
    fetched   boolean     NOT NULL,
    person    text        COLLATE "C" NOT NULL,
    aspect    text        COLLATE "C" NOT NULL,
    state     text        COLLATE "C" NOT NULL,
    activity  text        NOT NULL,
    label     text        NOT NULL,
    name      text        NOT NULL,
    PRIMARY KEY (event_id, position)
);
CREATE INDEX staff_facts_by_person ON staff_facts (source_id, person, aspect, at);

-- Whom there are facts about. The version changes with their facts, so a reader folds only those who have changed.
CREATE TABLE staff_versions (
    source_id integer NOT NULL,
    person    text    COLLATE "C" NOT NULL,
    aspects   text[]  NOT NULL,
    version   uuid    NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (source_id, person)
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

ALTER TABLE reconciliation ADD staff_error text NOT NULL DEFAULT '';
