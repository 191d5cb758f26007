-- +goose Up

-- What a site wants to hear of. Its chat address is a secret, and is sealed with the other alert settings.
CREATE TABLE work_alerts (
    site_id   integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    callers   integer NOT NULL, -- 0 is off
    wait_min  integer NOT NULL, -- 0 is off
    nobody    boolean NOT NULL,
    callbacks boolean NOT NULL
);

-- Who is e-mailed, for as long as they may see the site.
CREATE TABLE work_alert_people (
    site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (site_id, user_id)
);
