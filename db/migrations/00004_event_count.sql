-- +goose Up

-- How many events have an id up to `up_to_id`, so that a total has to count only
-- the newer ones. Ids commit out of order, so the mark moves to `next_id` only
-- after every transaction older than `next_xid` has ended. Ingest never touches
-- this row.
CREATE TABLE event_count (
    only_row boolean     PRIMARY KEY DEFAULT true CHECK (only_row),
    up_to_id bigint      NOT NULL DEFAULT 0,
    events   bigint      NOT NULL DEFAULT 0,
    next_id  bigint      NOT NULL DEFAULT 0,
    next_xid xid8        NOT NULL DEFAULT '0',
    moved_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO event_count DEFAULT VALUES;

-- +goose StatementBegin
CREATE FUNCTION uncount_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE event_count c SET events = c.events - (SELECT count(*) FROM deleted d WHERE d.id <= c.up_to_id);
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER uncount AFTER DELETE ON events REFERENCING OLD TABLE AS deleted
    FOR EACH STATEMENT EXECUTE FUNCTION uncount_events();
