-- +goose Up

-- Reports also count by queue, person and caller. With those in the index, they
-- still never visit the table. Each is at most 200 bytes, so an entry always fits.
DROP INDEX calls_by_site;
CREATE INDEX calls_by_site ON calls (site_id, started_at)
    INCLUDE (wait_s, talk_s, expires_at, direction, outcome, from_number, queue, agent);
