-- +goose Up

-- What people did about call-backs, in order. Rows are only ever added, except that
-- an erasure takes a caller's number and words out of them. Nothing here refers to
-- `calls`, whose rows a replay may delete and make again under the same ids.
CREATE TABLE callback_actions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text        NOT NULL,
    -- The row as it stood: `call_id` is its first attempt, and `call_ids` all that were known.
    site_id    integer     NOT NULL,
    number     text        COLLATE "C" NOT NULL,
    call_id    uuid        NOT NULL,
    call_ids   uuid[]      NOT NULL,
    owed_since timestamptz NOT NULL,
    -- When a claim lapses. A closing covers, besides `call_ids`, the attempts that were over by then.
    until      timestamptz,
    -- The claim that a release ends, or the closing that a reopening undoes.
    undoes     bigint      NOT NULL DEFAULT 0,
    outcome    text        NOT NULL DEFAULT '',
    note       text        NOT NULL DEFAULT '',
    done_by    text        NOT NULL,
    done_at    timestamptz NOT NULL
);

-- These were the rules before: any conversation cleared a row, whatever its site or length.
-- What they cleared is written down, so that it stays cleared. A caller who got through to
-- the same site needs no record, since that clears a row still.
INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, until, outcome, done_by, done_at)
SELECT 'cleared', m.site_id, m.from_number, (array_agg(m.id ORDER BY m.started_at))[1], array_agg(m.id ORDER BY m.started_at),
       min(coalesce(m.ended_at, m.started_at)), reached.at,
       CASE WHEN reached.direction = 'inbound' THEN 'got_through' ELSE 'called_back' END, '', reached.at
FROM calls m JOIN sources s ON s.id = m.source_id AND s.provider <> 'import'
CROSS JOIN LATERAL (
    SELECT coalesce(c.answered_at, c.started_at) AS at, c.direction, c.site_id FROM calls c
    WHERE (CASE WHEN c.direction = 'inbound' THEN c.from_number ELSE c.to_number END) = m.from_number
      AND c.direction <> 'internal' AND (c.outcome = 'answered' OR c.state = 'talking')
      AND coalesce(c.answered_at, c.started_at) BETWEEN m.started_at AND m.started_at + interval '168 hours'
    ORDER BY coalesce(c.answered_at, c.started_at) LIMIT 1
) reached
WHERE m.direction = 'inbound' AND m.from_number <> ''
  AND (m.outcome IN ('abandoned', 'missed', 'voicemail')
       OR m.outcome IN ('', 'unknown') AND m.waiting_since IS NOT NULL AND m.answered_at IS NULL)
  AND (reached.direction <> 'inbound' OR reached.site_id <> m.site_id)
GROUP BY m.site_id, m.from_number, reached.at, reached.direction;

-- A "try again later" or an undone closing had no effect on its row then, so each is kept as a plain note.
INSERT INTO callback_actions (id, kind, site_id, number, call_id, call_ids, owed_since, until, outcome, note, done_by, done_at)
OVERRIDING SYSTEM VALUE
SELECT n.id + (SELECT coalesce(max(a.id), 0) FROM callback_actions a), CASE WHEN n.covers_to IS NULL THEN 'note' ELSE 'close' END,
       n.site_id, n.number, n.call_id, n.call_ids, n.owed_since, n.covers_to, n.outcome, n.note, n.written_by, n.written_at
FROM callback_notes n;
SELECT setval(pg_get_serial_sequence('callback_actions', 'id'), max(id)) FROM callback_actions HAVING count(*) > 0;

INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, undoes, done_by, done_at)
SELECT 'reopen', n.site_id, n.number, n.call_id, n.call_ids, n.owed_since,
       n.id + (SELECT coalesce(max(a.id), 0) FROM callback_actions a WHERE a.kind = 'cleared'), n.reopened_by, n.written_at
FROM callback_notes n WHERE n.reopened_by <> '' ORDER BY n.id;

INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, until, done_by, done_at)
SELECT 'claim', c.site_id, c.from_number, c.id, ARRAY[c.id], coalesce(c.ended_at, c.started_at), k.until, k.claimed_by, k.until - interval '15 minutes'
FROM callback_claims k JOIN calls c ON c.id = k.call_id ORDER BY k.until;

DROP TABLE callback_notes;
DROP TABLE callback_claims;

CREATE INDEX callback_actions_number ON callback_actions (number, done_at);
CREATE INDEX callback_actions_call ON callback_actions (call_id);
CREATE INDEX callback_actions_done ON callback_actions (done_at);
CREATE INDEX callback_actions_claims ON callback_actions (until) WHERE kind = 'claim';
CREATE INDEX callback_actions_undoes ON callback_actions (undoes) WHERE undoes <> 0;

-- The first finds the callers of a period, and the second each one's calls.
DROP INDEX calls_missed;
DROP INDEX calls_reached;
CREATE INDEX calls_missed ON calls (site_id, started_at)
    WHERE direction = 'inbound' AND (outcome IN ('abandoned', 'missed', 'voicemail') OR stranded);
CREATE INDEX calls_by_caller ON calls ((CASE WHEN direction = 'inbound' THEN from_number ELSE to_number END), started_at)
    WHERE direction <> 'internal' AND (outcome <> '' OR state = 'talking');
