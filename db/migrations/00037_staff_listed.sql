-- +goose Up

-- Whether a source's API is asked for all its staff, and when it last gave them. A list that changes nothing leaves no other trace.
ALTER TABLE reconciliation
    ADD lists_staff     boolean     NOT NULL DEFAULT false,
    ADD staff_listed_at timestamptz NOT NULL DEFAULT '0001-01-01Z';
