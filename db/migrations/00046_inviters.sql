-- +goose Up

-- Everyone who made a link for the user before they had a password, any of whom may be the one who used it.
-- A later reset replaces link_by, and leaves this alone.
ALTER TABLE users ADD invited_by integer[] NOT NULL DEFAULT '{}';
UPDATE users SET invited_by = ARRAY[link_by] WHERE link_by <> 0;
