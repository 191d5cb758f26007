-- +goose Up

-- An outbound call is from one of the practice's own lines. Were those indexed,
-- a search for the last digits of a line would read every call made from it.
DROP INDEX calls_from;
CREATE INDEX calls_from ON calls (reverse(from_number)) WHERE direction <> 'outbound';
