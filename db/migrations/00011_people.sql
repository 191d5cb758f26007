-- +goose Up

-- Someone who has been invited has an empty password_hash until they use their link.
ALTER TABLE users
    ADD signed_in_at    timestamptz,
    -- The one link that sets this user's password.
    ADD link_hash       bytea UNIQUE,
    ADD link_expires_at timestamptz,
    -- The authenticator's secret, encrypted, and the last 30-second step whose code was used.
    ADD totp_sealed     bytea,
    ADD totp_step       bigint      NOT NULL DEFAULT 0,
    ADD recovery_hashes bytea[]     NOT NULL DEFAULT '{}',
    -- When every wrong code so far will have been forgiven.
    ADD codes_clear_at  timestamptz NOT NULL DEFAULT 'epoch';

-- `actor` is a name and not a reference, so that a line outlives its account.
CREATE TABLE audit_log (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL,
    actor   text        NOT NULL,
    via     text        NOT NULL,
    address text        NOT NULL,
    action  text        NOT NULL,
    detail  text        NOT NULL,
    outcome text        NOT NULL
);
CREATE INDEX audit_log_at ON audit_log (at);
CREATE INDEX audit_log_actor ON audit_log (actor, id);
CREATE INDEX audit_log_action ON audit_log (action, id);
