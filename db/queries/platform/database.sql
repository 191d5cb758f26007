-- The fingerprint is the same for all who use this database, and differs for a
-- restored copy of it, which no stored id would.
-- name: DatabaseDescribe :one
SELECT clock_timestamp()::timestamptz AS now,
       encode(sha256(convert_to(extract(epoch FROM pg_postmaster_start_time())::text || current_database(), 'UTF8')), 'hex')::text AS fingerprint;

-- name: DatabaseStanding :one
SELECT EXISTS (SELECT FROM duties WHERE name = 'incidents') AS ever_served,
       EXISTS (SELECT FROM duties d WHERE d.name = 'incidents' AND d.until > @now AND d.until > d.renewed_at) AS serving,
       current_setting('transaction_read_only')::boolean AS read_only,
       current_setting('server_version')::text AS version;
