-- +goose Up

-- Until an admin changes something there is no row, and the defaults hold.
CREATE TABLE access_policy (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    two_step_roles text[]  NOT NULL DEFAULT '{}' CHECK (two_step_roles <@ '{staff,manager,admin}'),
    audit_years    integer CHECK (audit_years >= 0) -- 0 is for ever, and null the default
);

-- Tokens from before these columns never expire.
ALTER TABLE tokens
    ADD expires_at timestamptz,
    ADD warn_at    timestamptz,
    ADD used_at    timestamptz;

CREATE TABLE sign_in_failures (
    key      bytea       PRIMARY KEY,
    -- When every failure so far will have been forgiven.
    clear_at timestamptz NOT NULL
);
CREATE INDEX sign_in_failures_clear_at ON sign_in_failures (clear_at);
