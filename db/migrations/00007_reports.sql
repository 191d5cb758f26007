-- +goose Up

-- Reports also count by queue, person and caller. With those in the index, they
-- still never visit the table. Each is at most 200 bytes, so an entry always fits.
DROP INDEX calls_by_site;
CREATE INDEX calls_by_site ON calls (site_id, started_at)
    INCLUDE (wait_s, talk_s, expires_at, direction, outcome, from_number, queue, agent);

-- The sweeps that say more than `reconciliation` does: a day on which catching up
-- failed, a later try at it, and those that were asked for. One that read on past
-- a day that the provider had forgotten is longer, and does not vouch for that day.
-- Nor does a backfill that found nothing, since no record may go back that far.
CREATE VIEW telling_sweeps AS
SELECT id, source_id, cause, started_at, from_at, to_at, error FROM sweeps
WHERE CASE WHEN cause = 'backfill' THEN error = '' AND listed = 0
           WHEN error = '' THEN cause <> 'scheduled' OR to_at - from_at BETWEEN interval '24 hours' AND interval '31 hours'
           ELSE cause = 'scheduled' AND to_at < started_at - interval '1 hour' END;
