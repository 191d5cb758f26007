-- +goose Up

-- Set on the events of a batch that ran out of time. Each is then claimed by itself.
ALTER TABLE pending ADD alone boolean NOT NULL DEFAULT false;
