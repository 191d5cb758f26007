-- +goose Up

-- Numbers that someone has marked as not a patient, at one site or, with no site, at all of them, present and future.
-- The calls themselves are untouched: they are left out as they are read, so a mark can be undone.
-- After an erasure, `number` is the alias that the calls have.
CREATE TABLE ignored_numbers (
    id        integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number    text COLLATE "C" NOT NULL CHECK (number <> ''),
    site_id   integer REFERENCES sites ON DELETE CASCADE,
    reason    text        NOT NULL,
    marked_by text        NOT NULL,
    marked_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX ignored_numbers_once ON ignored_numbers (number, coalesce(site_id, 0));
-- PostgreSQL's statistics keep sample values, which would outlast an erasure.
ALTER TABLE ignored_numbers ALTER number SET STATISTICS 0, ALTER reason SET STATISTICS 0;

-- Each site and number whose inbound calls are left out, once. Site 0 holds the unassigned calls.
CREATE VIEW ignored_at_sites AS
SELECT DISTINCT s.id AS site_id, i.number
FROM ignored_numbers i JOIN (SELECT id FROM sites UNION ALL SELECT 0) s ON s.id = i.site_id OR i.site_id IS NULL;

-- What a manager wrote about one day of a site, on the site's own clock. A day may have several.
CREATE TABLE day_notes (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id    integer     NOT NULL REFERENCES sites ON DELETE CASCADE,
    day        date        NOT NULL,
    note       text        NOT NULL,
    written_by text        NOT NULL,
    written_at timestamptz NOT NULL
);
CREATE INDEX day_notes_by_day ON day_notes (site_id, day);
ALTER TABLE day_notes ALTER note SET STATISTICS 0;
