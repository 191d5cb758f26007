-- +goose Up

-- E-mail that has failed on every attempt since a time, on whichever instance.
CREATE TABLE mail_failures (
    recipient text PRIMARY KEY, -- of alerts; empty if the fault is with the server or the sender
    since     timestamptz NOT NULL,
    tried_at  timestamptz NOT NULL,
    attempts  integer NOT NULL,
    cure      text NOT NULL
);
