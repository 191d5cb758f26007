-- name: MergeList :many
SELECT * FROM site_merges ORDER BY merged_at, site_id;

-- name: MergeBegin :exec
INSERT INTO site_merges (site_id, into_site_id, merged_at) VALUES (@site_id, @into_site_id, @merged_at);

-- name: MergeFinish :exec
UPDATE site_merges SET finished_at = @finished_at::timestamptz WHERE site_id = @site_id AND finished_at IS NULL;
