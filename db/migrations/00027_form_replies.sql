-- +goose Up

-- A form that is being worked on, or was a moment ago, and then its reply. The id
-- and the reply's key both come from a random field that only the sender's page has.
CREATE TABLE form_replies (
    id     bytea       PRIMARY KEY,
    until  timestamptz NOT NULL,
    sealed bytea
);

-- People know a source by its name, so one that was removed and added again is one source to a search or a replay.
CREATE VIEW source_namesakes AS
SELECT asked.id AS of_id, same.id FROM sources asked JOIN sources same ON same.name = asked.name;
