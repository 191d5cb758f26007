-- name: TwoStepRolesGet :one
SELECT coalesce((SELECT two_step_roles FROM access_policy), '{}')::text[];

-- name: TwoStepRolesSet :exec
INSERT INTO access_policy (two_step_roles) VALUES (@roles::text[])
ON CONFLICT (only_row) DO UPDATE SET two_step_roles = excluded.two_step_roles;

-- name: AuditYearsGet :one
SELECT coalesce((SELECT audit_years FROM access_policy), @usual::integer)::integer;

-- name: AuditYearsSet :exec
INSERT INTO access_policy (audit_years) VALUES (@years::integer)
ON CONFLICT (only_row) DO UPDATE SET audit_years = excluded.audit_years;
