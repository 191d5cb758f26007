-- name: FeedList :many
SELECT * FROM feeds ORDER BY site_id, source_id;
