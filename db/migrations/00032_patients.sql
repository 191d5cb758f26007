-- +goose Up

-- The practice's list of patients: a row for each number of each. `patient` only ties
-- one person's rows together. `words` is the name as it is searched, with a space before each word.
-- A site of 0 is none. There is no reference to sites, since removing one must not show its patients to everyone.
CREATE TABLE patient_numbers (
    number    text COLLATE "C" NOT NULL,
    patient   integer          NOT NULL,
    site_id   integer          NOT NULL,
    name      text             NOT NULL,
    words     text COLLATE "C" NOT NULL,
    record_id text             NOT NULL,
    PRIMARY KEY (number, patient, site_id)
);
-- PostgreSQL's statistics keep sample values, and would still have them once the table was empty.
ALTER TABLE patient_numbers
    ALTER number SET STATISTICS 0, ALTER name SET STATISTICS 0, ALTER words SET STATISTICS 0, ALTER record_id SET STATISTICS 0;

-- What came of the upload that made the list. It quotes no name or number.
CREATE TABLE patient_list (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    uploaded_at timestamptz NOT NULL,
    uploaded_by text        NOT NULL,
    patients    integer     NOT NULL,
    numbers     integer     NOT NULL,
    notes       text[]      NOT NULL
);

ALTER TABLE erasures ADD patients integer NOT NULL DEFAULT 0;
