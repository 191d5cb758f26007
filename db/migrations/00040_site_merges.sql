-- +goose Up

-- A site that was merged into another. Its row, its targets and its mappings stay, so that a replay
-- or an old file leads to the same calls. `finished_at` is null while its history is still moving.
CREATE TABLE site_merges (
    site_id      integer     PRIMARY KEY REFERENCES sites,
    into_site_id integer     NOT NULL REFERENCES sites CHECK (into_site_id <> site_id),
    merged_at    timestamptz NOT NULL,
    finished_at  timestamptz
);

-- The merged site that had the call when it was made, and whose target it is still judged by.
ALTER TABLE calls ADD former_site_id integer;

-- A closing whose date has yet to come. The site is open until a server clears this.
ALTER TABLE site_shutdowns ADD planned boolean NOT NULL DEFAULT false;

-- The targets that an admin set for every site, each from a day until the next row's. New sites take them.
CREATE TABLE group_targets (
    first_day date    PRIMARY KEY,
    target_s  integer NOT NULL,
    short_s   integer NOT NULL
);
ALTER TABLE settings ADD targets_locked boolean NOT NULL DEFAULT false;
