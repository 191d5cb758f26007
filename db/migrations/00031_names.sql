-- +goose Up

-- What staff and queues are called. The id is a call's agent or queue, which a name never changes.
CREATE TABLE names (
    kind        text        NOT NULL CHECK (kind IN ('staff', 'queue')),
    id          text        NOT NULL,
    -- The practice's own name for it, which wins.
    own_name    text        NOT NULL DEFAULT '',
    -- The phone system's name for it, and when it said so.
    listed_name text        NOT NULL DEFAULT '',
    listed_at   timestamptz NOT NULL DEFAULT 'epoch',
    PRIMARY KEY (kind, id)
);

-- Only for show. Claims, notes and the audit log hold the address.
ALTER TABLE users ADD full_name text NOT NULL DEFAULT '';
