-- +goose Up

-- When someone last used the session. One from before this column starts locked.
ALTER TABLE sessions ADD active_at timestamptz NOT NULL DEFAULT 'epoch';

-- When a site's tile warns. 0 means at the site's target, and never for the count.
ALTER TABLE sites
    ADD warn_wait_s  integer NOT NULL DEFAULT 0,
    ADD warn_callers integer NOT NULL DEFAULT 0;
