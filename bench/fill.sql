-- name: calls
-- A year that ends at the time of filling, written in order of time as workers would.
INSERT INTO calls (
    id, source_id, provider_call_id, site_id, queue, direction, from_number, to_number, state, outcome, inferred, agent,
    started_at, waiting_since, answered_at, ended_at, wait_s, talk_s, total_s, settled, recovered, places
)
SELECT md5(n::text)::uuid, 1, 'CA' || md5(n::text), site + 1, queue,
       CASE WHEN outbound THEN 'outbound' ELSE 'inbound' END,
       CASE WHEN outbound THEN line ELSE patient END, CASE WHEN outbound THEN patient ELSE line END,
       'ended', outcome, false, CASE WHEN talk_s > 0 THEN 'Ana' ELSE '' END,
       at, at + interval '10 s', CASE WHEN talk_s > 0 THEN at + (10 + wait_s) * interval '1 s' END,
       at + (10 + wait_s + talk_s) * interval '1 s', wait_s, nullif(talk_s, 0), 10 + wait_s + talk_s, true, false,
       ARRAY['queue:WQ' || md5(queue), 'queue:' || queue, 'number:' || line, 'source:1']
FROM (
    SELECT n, n % @sites AS site, 'Reception ' || lpad((n % @sites)::text, 3, '0') AS queue,
           '+1202' || 200 + n % @sites || '0100' AS line,
           '+1' || 300 + n % @sites || '555' || lpad(floor(random() * 10000)::text, 4, '0') AS patient,
           random() < 0.09 AS outbound,
           date_trunc('second', now() - interval '1 hour' - (@calls - n) * (interval '365 days' / @calls)) AS at,
           CASE WHEN luck < 0.78 THEN 'answered' WHEN luck < 0.92 THEN 'abandoned' WHEN luck < 0.95 THEN 'voicemail'
                WHEN luck < 0.97 THEN 'missed' ELSE 'unknown' END AS outcome,
           (-70 * ln(1 - random()))::int AS wait_s,
           CASE WHEN luck < 0.78 THEN 20 + (-90 * ln(1 - random()))::int ELSE 0 END AS talk_s
    FROM (SELECT generate_series(1, @calls) AS n, random() AS luck) drawn
    OFFSET 0 -- so that each random value is drawn once
) made;

-- name: events
-- Keys have the length of real ones and are spread evenly over all that are
-- possible, so a new one lands anywhere in the index. Bodies are left empty:
-- nothing measured reads an old one, and they would take 25 GB.
INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
SELECT now() - interval '1 hour' - (@events - n) * (interval '365 days' / @events), 1, 1,
       CASE WHEN n <= @events * 2 / 3
            THEN 'status:@account:CA' || lpad(to_hex(n * 4294967295 / (@events * 2 / 3)), 8, '0') || '000000000000000000000000:1:ringing'
            ELSE 'task:@account:EV' || lpad(to_hex((@events - n) * 4294967295 / (@events / 3 + 1)), 8, '0') || '000000000000000000000000' END,
       'webhook', '', ''
FROM (SELECT generate_series(1, @events) AS n) counted;

-- name: facts
INSERT INTO facts (call_id, event_id, facts)
SELECT id, generate_series((n - 1) * (@events / @calls) + 1, n * (@events / @calls)), '[]'
FROM (SELECT n, md5(n::text)::uuid AS id FROM (SELECT generate_series(1, @calls) AS n) counted OFFSET 0) called;

-- name: feeds
INSERT INTO feeds (site_id, source_id, webhook_at, live_at) SELECT id, 1, now(), now() FROM sites;
