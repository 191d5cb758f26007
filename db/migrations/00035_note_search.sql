-- +goose Up

-- Punctuation goes first, or PostgreSQL would take "results.Nurse" for a host and "am/pm" for a path.
CREATE INDEX callback_actions_words ON callback_actions
    USING gin (to_tsvector('simple', regexp_replace(note, '[[:punct:]‘’“”„«»¿¡…–—]', ' ', 'g'))) WHERE note <> '';
-- The planner's sample of the words could outlast the erasure of their note.
ALTER INDEX callback_actions_words ALTER COLUMN 1 SET STATISTICS 0;
