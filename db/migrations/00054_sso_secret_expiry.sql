-- +goose Up

-- The client secret's last day as YYYY-MM-DD, if the admin gave one.
ALTER TABLE sso_providers ADD secret_expires text NOT NULL DEFAULT '';
