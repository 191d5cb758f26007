-- +goose Up

-- An export may bring calls whose ids belong to a source that this database has never had. This is how they are found by those ids.
ALTER TABLE imports ADD id_spaces text[] NOT NULL DEFAULT '{}';
