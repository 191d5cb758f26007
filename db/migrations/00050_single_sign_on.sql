-- +goose Up

-- The identity provider in use, and a draft that replaces it once an admin has signed in through it.
CREATE TABLE sso_providers (
    id            integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    in_use        boolean NOT NULL UNIQUE,
    kind          text    NOT NULL CHECK (kind IN ('entra', 'google', 'other')),
    name          text    NOT NULL,
    issuer        text    NOT NULL,
    -- The tenant's id, or the hosted domain.
    organisation  text    NOT NULL,
    client_id     text    NOT NULL,
    secret_sealed bytea   NOT NULL,
    role_claim    text    NOT NULL,
    required      boolean NOT NULL DEFAULT false CHECK (in_use OR NOT required),
    -- Why the latest check of a person got no answer, if it got none.
    trouble       text    NOT NULL DEFAULT ''
);

CREATE TABLE sso_identities (
    issuer          text        NOT NULL,
    subject         text        NOT NULL,
    -- Null once it has been taken from its user, so that no rule lets it back in.
    user_id         integer     UNIQUE REFERENCES users ON DELETE SET NULL,
    -- What the provider calls it. It identifies nobody.
    label           text        NOT NULL,
    by_rule         boolean     NOT NULL,
    -- Null once the provider has turned it down.
    refresh_sealed  bytea,
    -- Its user's sessions, and the tokens that they made, count until then.
    confirmed_until timestamptz NOT NULL,
    check_at        timestamptz NOT NULL,
    PRIMARY KEY (issuer, subject)
);

-- Sites and regions are no references: a rule gives those that still exist, and follows a merge.
CREATE TABLE sso_rules (
    id        integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- A value of the provider's role claim. Empty is everyone in the hosted domain.
    value     text      NOT NULL UNIQUE,
    role      text      NOT NULL CHECK (role IN ('staff', 'manager', 'admin')),
    all_sites boolean   NOT NULL CHECK (all_sites OR role <> 'admin'),
    sites     integer[] NOT NULL,
    regions   integer[] NOT NULL
);

CREATE TABLE rescue_links (
    user_id    integer     PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    generation integer     NOT NULL,
    link_hash  bytea       NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

-- A user has a password or an identity, never both. As a trigger, this also holds when a
-- removal or a change of password is applied again to a restored database.
-- +goose StatementBegin
CREATE FUNCTION release_identity() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sso_identities SET user_id = NULL, label = '', refresh_sealed = NULL WHERE user_id = OLD.id;
    RETURN coalesce(NEW, OLD);
END
$$;
-- +goose StatementEnd

CREATE TRIGGER release_identity_of_removed BEFORE DELETE ON users FOR EACH ROW EXECUTE FUNCTION release_identity();
CREATE TRIGGER release_identity_for_password BEFORE UPDATE ON users
    FOR EACH ROW WHEN (OLD.password_hash <> NEW.password_hash) EXECUTE FUNCTION release_identity();
