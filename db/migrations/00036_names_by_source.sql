-- +goose Up

-- What each phone system calls an id, and when it said so. Two of them may give one id to different people.
CREATE TABLE listed_names (
    kind      text        NOT NULL CHECK (kind IN ('staff', 'queue')),
    id        text        NOT NULL,
    source_id integer     NOT NULL,
    name      text        NOT NULL,
    at        timestamptz NOT NULL,
    PRIMARY KEY (kind, id, source_id)
);

-- These had no source. The next event or snapshot gives them again.
ALTER TABLE names DROP listed_name, DROP listed_at;
