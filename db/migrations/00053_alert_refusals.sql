-- +goose Up

-- The latest alert that each channel refused for good, on whichever instance.
CREATE TABLE alert_refusals (
    channel    text        PRIMARY KEY,
    refused_at timestamptz NOT NULL,
    cure       text        NOT NULL
);
