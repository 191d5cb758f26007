-- name: RegionList :many
SELECT id, name, ARRAY(SELECT site_id FROM site_regions WHERE region_id = regions.id)::integer[] AS sites
FROM regions ORDER BY lower(name), id;

-- name: RegionAdd :one
INSERT INTO regions (name) VALUES (@name) RETURNING id;

-- name: RegionRename :exec
UPDATE regions SET name = @name WHERE id = @id;

-- name: RegionRemove :exec
DELETE FROM regions WHERE id = @id;

-- name: RegionJoin :exec
INSERT INTO site_regions (site_id, region_id) VALUES (@site_id, @region_id)
ON CONFLICT (site_id) DO UPDATE SET region_id = excluded.region_id WHERE site_regions.region_id <> excluded.region_id;

-- name: RegionLeave :exec
DELETE FROM site_regions WHERE site_id = @site_id;
