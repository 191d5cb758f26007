-- +goose Up

-- "All sites" is a column of its own and never the absence of rows, so that
-- removing someone's last site leaves them none.
CREATE TABLE users (
    id            integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email         text        NOT NULL UNIQUE,
    password_hash text        NOT NULL,
    role          text        NOT NULL CHECK (role IN ('staff', 'manager', 'admin')),
    all_sites     boolean     NOT NULL CHECK (all_sites OR role <> 'admin'),
    -- Rises with each change of password or role. A session counts only while
    -- it carries the current value.
    generation    integer     NOT NULL DEFAULT 1,
    created_at    timestamptz NOT NULL
);

CREATE TABLE user_sites (
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
    PRIMARY KEY (user_id, site_id)
);

CREATE TABLE tokens (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text        NOT NULL UNIQUE,
    secret_hash bytea       NOT NULL UNIQUE,
    role        text        NOT NULL CHECK (role IN ('display', 'staff', 'manager', 'admin')),
    all_sites   boolean     NOT NULL CHECK (all_sites OR role <> 'admin'),
    created_at  timestamptz NOT NULL
);

CREATE TABLE token_sites (
    token_id integer NOT NULL REFERENCES tokens ON DELETE CASCADE,
    site_id  integer NOT NULL REFERENCES sites ON DELETE CASCADE,
    PRIMARY KEY (token_id, site_id)
);

CREATE TABLE sessions (
    token_hash text        COLLATE "C" PRIMARY KEY,
    data       bytea       NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_expiry ON sessions (expires_at);
