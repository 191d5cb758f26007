-- Counts, up to a limit, the ended calls that a source's webhooks told of.
-- name: CallsHeardOfSource :one
SELECT count(*) FROM (
    SELECT FROM calls c
    WHERE c.site_id = ANY (@site_ids::int[]) AND c.source_id = @source_id AND c.started_at >= @from_at AND c.started_at < @ended_by::timestamptz
      AND c.ended_at < @ended_by::timestamptz AND NOT c.recovered
      AND (SELECT bool_or(position(sqlc.narg(simulated_mark)::bytea IN e.body) > 0)
           FROM facts f JOIN events e ON e.id = f.event_id WHERE f.call_id = c.id AND sqlc.narg(simulated_mark)::bytea IS NOT NULL) IS NOT TRUE
    LIMIT @max_rows::int
) heard;
