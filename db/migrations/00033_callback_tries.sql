-- +goose Up

-- How many unanswered tries close a call-back, and how many minutes of opening hours a caller should wait for one.
ALTER TABLE sites
    ADD callback_tries      integer NOT NULL DEFAULT 3,
    ADD callback_target_min integer NOT NULL DEFAULT 60;

-- An action of kind 'try' says that the caller is still owed a call. Its `until` now puts the row
-- off, and these hand it to a colleague, by e-mail address, or to another site.
ALTER TABLE callback_actions
    ADD to_person  text NOT NULL DEFAULT '',
    ADD to_site_id integer;

CREATE INDEX callback_actions_to_person ON callback_actions (to_person) WHERE to_person <> '';
