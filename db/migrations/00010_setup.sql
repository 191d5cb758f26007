-- +goose Up

-- Time that a site does not open although its hours say so. Days and minutes are
-- on the site's own clock. A null site means every site, later ones included.
CREATE TABLE closures (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id     integer REFERENCES sites ON DELETE CASCADE,
    reason      text    NOT NULL,
    first_day   date    NOT NULL,
    from_minute integer NOT NULL,
    last_day    date    NOT NULL,
    to_minute   integer NOT NULL,
    yearly      boolean NOT NULL
);

-- Each start without users adds a link that creates the first admin.
CREATE TABLE welcome_links (
    secret_hash bytea       PRIMARY KEY,
    expires_at  timestamptz NOT NULL
);

-- However a user is made, the links go, so that removing every user revives none.
-- +goose StatementBegin
CREATE FUNCTION end_welcome_links() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM welcome_links;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER end_welcome AFTER INSERT ON users FOR EACH STATEMENT EXECUTE FUNCTION end_welcome_links();

ALTER TABLE settings ADD checklist_hidden boolean NOT NULL DEFAULT false;
