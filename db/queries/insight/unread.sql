-- The events that have never been read, with the time that their calls may be from. A live one may
-- come a while after its call began. A swept one is from its sweep's window. A file's row, or a record
-- whose sweep is not written down, may be from any earlier time. The quarter hours keep the rows few.
-- name: UnreadEvents :many
WITH batches AS (
    SELECT e.source_id, e.origin, p.lane = 2 AS dead, min(e.received_at) AS first_at, max(e.received_at) AS last_at
    FROM pending p JOIN events e ON e.id = p.event_id
    WHERE NOT p.was_done
    GROUP BY 1, 2, 3, CASE WHEN e.origin = 'sweep' THEN e.received_at ELSE to_timestamp(floor(date_part('epoch', e.received_at) / 900) * 900) END
)
SELECT DISTINCT b.source_id, b.dead::boolean AS dead,
       (CASE WHEN b.origin IN ('webhook', 'poll') THEN b.first_at - interval '1 hour' ELSE coalesce(swept.from_at, '0001-01-01Z') END)::timestamptz AS from_at,
       coalesce(swept.to_at, b.last_at + interval '1 microsecond')::timestamptz AS to_at
FROM batches b, LATERAL (
    SELECT min(w.from_at) AS from_at, max(w.to_at) AS to_at FROM sweeps w
    WHERE b.origin = 'sweep' AND w.source_id = b.source_id AND w.finished_at >= b.last_at
      AND w.started_at BETWEEN b.first_at - interval '1 day' AND b.first_at
) swept;
