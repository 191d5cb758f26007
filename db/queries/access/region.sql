-- name: UserRegionsAdd :exec
INSERT INTO user_regions (user_id, region_id) SELECT @user_id, id FROM regions WHERE id = ANY (@regions::integer[]);

-- name: TokenRegionsAdd :exec
INSERT INTO token_regions (token_id, region_id) SELECT @token_id, id FROM regions WHERE id = ANY (@regions::integer[]);

-- name: RegionHolders :many
SELECT u.email AS name, ARRAY(SELECT site_id FROM user_sight WHERE user_id = u.id)::integer[] AS sites
FROM users u WHERE EXISTS (SELECT FROM user_regions WHERE user_id = u.id)
UNION ALL SELECT t.name, ARRAY(SELECT site_id FROM token_sight WHERE token_id = t.id)::integer[]
FROM tokens t WHERE EXISTS (SELECT FROM token_regions WHERE token_id = t.id);

-- Where an account's regions, as restored, give more than the record allows, the sites that both allow take their place.
-- name: UserRegionsNarrow :one
WITH seen AS (
    SELECT s.id, jsonb_exists(@access::jsonb->'sites', s.slug) AS allowed FROM user_sight m JOIN sites s ON s.id = m.site_id WHERE m.user_id = @id::int
), taken AS (
    DELETE FROM user_regions m WHERE m.user_id = @id::int AND NOT (@access::jsonb->'all_sites')::boolean
      AND (EXISTS (SELECT FROM seen WHERE NOT allowed) OR EXISTS (
          SELECT FROM user_regions r WHERE r.user_id = m.user_id AND jsonb_exists(@access::jsonb->'regions', r.region_id::text) IS NOT TRUE))
    RETURNING m.region_id
), kept AS (
    INSERT INTO user_sites (user_id, site_id) SELECT @id::int, seen.id FROM seen WHERE allowed AND EXISTS (SELECT FROM taken) ON CONFLICT DO NOTHING
)
SELECT EXISTS (SELECT FROM taken);

-- name: TokenRegionsNarrow :one
WITH seen AS (
    SELECT s.id, jsonb_exists(@access::jsonb->'sites', s.slug) AS allowed FROM token_sight m JOIN sites s ON s.id = m.site_id WHERE m.token_id = @id::int
), taken AS (
    DELETE FROM token_regions m WHERE m.token_id = @id::int AND NOT (@access::jsonb->'all_sites')::boolean
      AND (EXISTS (SELECT FROM seen WHERE NOT allowed) OR EXISTS (
          SELECT FROM token_regions r WHERE r.token_id = m.token_id AND jsonb_exists(@access::jsonb->'regions', r.region_id::text) IS NOT TRUE))
    RETURNING m.region_id
), kept AS (
    INSERT INTO token_sites (token_id, site_id) SELECT @id::int, seen.id FROM seen WHERE allowed AND EXISTS (SELECT FROM taken) ON CONFLICT DO NOTHING
)
SELECT EXISTS (SELECT FROM taken);
