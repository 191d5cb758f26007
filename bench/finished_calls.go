package main

import (
	"context"
	"fmt"
)

// finishedCalls is a working day of eight hours at every site.
const finishedCalls = boardSites * 8 * callsPerHour

// finishedCallsSQL spreads them over the part of the day that has passed. Every site's zone is UTC.
// A seventh of the callers hung up, and most of those rang again.
const finishedCallsSQL = `
INSERT INTO calls (
    id, source_id, provider_call_id, site_id, queue, direction, from_number, to_number, state, outcome, inferred, agent,
    started_at, waiting_since, answered_at, ended_at, wait_s, talk_s, total_s, settled, recovered, places
)
SELECT md5('finished' || n)::uuid, 1, 'CA' || md5('finished' || n), site + 1, '', 'inbound',
       '+1' || 300 + site || '555' || 1000 + n / $2 % 100, line, 'ended',
       CASE WHEN answered THEN 'answered' ELSE 'abandoned' END, false, CASE WHEN answered THEN 'Ana' ELSE '' END,
       at, at, CASE WHEN answered THEN at + wait END, at + wait + answered::int * interval '90 s',
       n % 97, CASE WHEN answered THEN 90 END, n % 97 + answered::int * 90, true, false, ARRAY['number:' || line, 'source:1']
FROM generate_series(0, $1::int - 1) AS n, date_trunc('day', now(), 'UTC') AS midnight, LATERAL (
    SELECT n % $2::int AS site, '+1202' || 200 + n % $2 || '0100' AS line, n / $2 % 7 > 0 AS answered,
           midnight + (now() - midnight) * n / $1 AS at, n % 97 * interval '1 s' AS wait
) made`

// addFinishedCalls gives the boards a day's totals to keep up.
func (db *database) addFinishedCalls(ctx context.Context) error {
	if _, err := db.Exec(ctx, finishedCallsSQL, finishedCalls, boardSites); err != nil {
		return fmt.Errorf("store the day's finished calls: %w", err)
	}
	// Autovacuum would have done this over the day.
	_, err := db.Exec(ctx, "VACUUM (ANALYZE) calls")
	return err
}
