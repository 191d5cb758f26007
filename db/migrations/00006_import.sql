-- +goose Up

-- One row for each file that was accepted. Its calls are the imported events
-- with an id above `after_event_id`, up to `last_event_id`.
CREATE TABLE imports (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at     timestamptz NOT NULL,
    started_by     text        NOT NULL,
    file_name      text        NOT NULL,
    after_event_id bigint      NOT NULL,
    last_event_id  bigint      NOT NULL,
    -- Counts, days and sites. No caller's number.
    summary        jsonb       NOT NULL,
    undone_at      timestamptz,
    undone_by      text        NOT NULL DEFAULT ''
);

-- The queue is nearly always empty, and for an empty table the planner would as
-- soon find an event by this index as by the primary key. When an import then
-- fills the queue, that reads the whole index for each event, live ones too.
-- The predicate holds for every row, but only a query that names a lane proves it.
DROP INDEX pending_order;
CREATE INDEX pending_order ON pending (lane, event_id) WHERE lane IS NOT NULL;
