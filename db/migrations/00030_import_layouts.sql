-- +goose Up

-- How to read the files that have one header. It holds headers and outcome words, and nothing of a caller.
CREATE TABLE import_layouts (
    id           bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    header_hash  bytea       NOT NULL UNIQUE,
    mapping      jsonb       NOT NULL,
    confirmed_at timestamptz NOT NULL,
    confirmed_by text        NOT NULL,
    -- An import that used it was undone, so it is only a proposal until someone confirms it again.
    doubted      boolean     NOT NULL DEFAULT false
);

ALTER TABLE imports ADD layout_id bigint;

-- A file that waits while its sender says how to read it. The id and the file's key both
-- come from a random part of the page's address. Unlogged, it reaches no standby or WAL archive.
CREATE UNLOGGED TABLE import_drafts (
    id        bytea       PRIMARY KEY,
    owner     text        NOT NULL,
    until     timestamptz NOT NULL,
    file_name text        NOT NULL,
    sealed    bytea       NOT NULL,
    choices   jsonb       NOT NULL,
    revision  integer     NOT NULL DEFAULT 0
);
ALTER TABLE import_drafts ALTER sealed SET STORAGE EXTERNAL;
