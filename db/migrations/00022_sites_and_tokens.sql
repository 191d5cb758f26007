-- +goose Up

-- A site with history is closed, never deleted. One that was reopened keeps its
-- row, with `until` set, so that reports know when it was shut.
CREATE TABLE site_shutdowns (
    id      integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id integer     NOT NULL REFERENCES sites ON DELETE CASCADE,
    since   timestamptz NOT NULL,
    until   timestamptz
);
CREATE UNIQUE INDEX site_shutdowns_present ON site_shutdowns (site_id) WHERE until IS NULL;

-- In a row that ends a mapping, the site that it was taken from, which may have been deleted since.
ALTER TABLE mappings ADD former_site_id integer NOT NULL DEFAULT 0;

-- The admin whose access the token ends with, if any.
ALTER TABLE tokens
    ADD made_by integer REFERENCES users ON DELETE CASCADE,
    DROP CONSTRAINT tokens_role_check,
    ADD CONSTRAINT tokens_role_check CHECK (role IN ('metrics', 'display', 'staff', 'manager', 'admin'));
