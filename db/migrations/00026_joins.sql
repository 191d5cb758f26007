-- +goose Up

-- Where to find the other parts of a call that its provider reports under several ids.
-- The rows are worked out from the facts. An address in a key is only its watch code.
CREATE TABLE join_links (
    call_id uuid        NOT NULL,
    key     text        COLLATE "C" NOT NULL,
    from_at timestamptz NOT NULL,
    to_at   timestamptz NOT NULL
);
CREATE INDEX join_links_call ON join_links (call_id);
CREATE INDEX join_links_key ON join_links (key, to_at);

-- The lines and desks at which calls have been joined, so that all others can be written without a search.
-- A code is 16 bits of a hash of the address, which is too few to tell a number by.
CREATE TABLE join_watches (
    code integer PRIMARY KEY
);
