-- +goose Up

-- The hours and targets that a site had up to and including last_day, on its own
-- clock. Those in `sites` hold from the day after its newest row here.
CREATE TABLE earlier_site_terms (
    site_id  integer NOT NULL REFERENCES sites ON DELETE CASCADE,
    last_day date    NOT NULL,
    hours    text    NOT NULL,
    target_s integer NOT NULL,
    short_s  integer NOT NULL,
    PRIMARY KEY (site_id, last_day)
);
