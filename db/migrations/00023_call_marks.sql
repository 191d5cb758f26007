-- +goose Up

-- What decides, beside its outcome, whether a call leaves somebody owed a call.
-- A replay sets them on calls that are already stored.
ALTER TABLE calls
    ADD COLUMN blocked  boolean NOT NULL DEFAULT false, -- the practice turned the caller away on purpose
    ADD COLUMN stranded boolean NOT NULL DEFAULT false, -- answered, but hung up while parked or being transferred
    ADD COLUMN machine  boolean NOT NULL DEFAULT false; -- outbound, and picked up by a machine
