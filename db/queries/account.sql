-- Counts, up to a limit, the ended calls that a source's webhooks told of.
-- name: CallsHeardOfSource :one
SELECT count(*) FROM (
    SELECT FROM calls c
    WHERE c.site_id = ANY (@site_ids::int[]) AND c.source_id = @source_id AND c.started_at >= @from_at AND c.started_at < @ended_by::timestamptz
      AND c.ended_at < @ended_by::timestamptz AND NOT c.recovered
    LIMIT @max_rows::int
) heard;
