-- Uploads, clearing and erasures take turns. Readers are not held up.
-- name: PatientsLock :exec
LOCK TABLE patient_numbers IN SHARE ROW EXCLUSIVE MODE;

-- name: PatientsClear :execrows
WITH names AS (DELETE FROM patient_numbers) DELETE FROM patient_list;

-- name: PatientsAdd :exec
INSERT INTO patient_numbers (number, patient, site_id, name, words, record_id)
SELECT unnest(@numbers::text[]), unnest(@patients::int[]), unnest(@site_ids::int[]), unnest(@names::text[]), unnest(@words::text[]), unnest(@record_ids::text[])
ON CONFLICT DO NOTHING;

-- name: PatientsDrop :exec
DELETE FROM patient_numbers WHERE patient = ANY (@patients::int[]);

-- name: PatientsDropCommonNumbers :one
WITH common AS (
    SELECT number FROM patient_numbers GROUP BY number HAVING count(*) > @most::int
), dropped AS (
    DELETE FROM patient_numbers p WHERE p.number = ANY (ARRAY(SELECT number FROM common))
)
SELECT count(*) FROM common;

-- name: PatientsCount :one
SELECT count(DISTINCT patient)::int AS patients, count(DISTINCT number)::int AS numbers FROM patient_numbers;

-- name: PatientListPut :exec
INSERT INTO patient_list (uploaded_at, uploaded_by, patients, numbers, notes) VALUES (@uploaded_at, @uploaded_by, @patients, @numbers, @notes);

-- name: PatientListGet :many
SELECT uploaded_at, uploaded_by, patients, numbers, notes FROM patient_list;

-- The planner has no statistics of the numbers, so the LIMIT is what keeps it to the index.
-- name: PatientsAt :many
SELECT p.number, p.patient, p.site_id, p.name, p.record_id
FROM unnest(@numbers::text[]) AS wanted (number), LATERAL (
    SELECT * FROM patient_numbers n WHERE n.number = wanted.number ORDER BY n.patient, n.site_id LIMIT @most::int
) p;

-- name: PatientNumbersByName :many
SELECT DISTINCT number FROM patient_numbers
WHERE words LIKE ALL (@patterns::text[]) AND (@all_sites::boolean OR site_id = 0 OR site_id = ANY (@site_ids::int[]))
LIMIT @most::int;

-- name: PatientNumbersEndingIn :many
SELECT DISTINCT number FROM patient_numbers WHERE number LIKE '%' || @ending::text;

-- name: PatientsErase :many
WITH erased AS (
    DELETE FROM patient_numbers p WHERE p.patient = ANY (ARRAY(SELECT n.patient FROM patient_numbers n WHERE n.number = @number)) RETURNING p.patient, p.name
)
SELECT min(name)::text FROM erased GROUP BY patient;
