-- +goose Up

CREATE TABLE regions (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);

CREATE TABLE site_regions (
    site_id   integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    region_id integer NOT NULL REFERENCES regions ON DELETE CASCADE
);

-- An account has all sites, or regions, or a list of sites. Losing its last region leaves it nothing.
CREATE TABLE user_regions (
    user_id   integer NOT NULL REFERENCES users ON DELETE CASCADE,
    region_id integer NOT NULL REFERENCES regions ON DELETE CASCADE,
    PRIMARY KEY (user_id, region_id)
);

CREATE TABLE token_regions (
    token_id  integer NOT NULL REFERENCES tokens ON DELETE CASCADE,
    region_id integer NOT NULL REFERENCES regions ON DELETE CASCADE,
    PRIMARY KEY (token_id, region_id)
);

-- The sites that an account without all_sites sees now.
CREATE VIEW user_sight AS
SELECT user_id, site_id FROM user_sites
UNION SELECT m.user_id, s.site_id FROM user_regions m JOIN site_regions s ON s.region_id = m.region_id;

CREATE VIEW token_sight AS
SELECT token_id, site_id FROM token_sites
UNION SELECT m.token_id, s.site_id FROM token_regions m JOIN site_regions s ON s.region_id = m.region_id;

-- The record of an account's access names the sites of its regions too, since a restore may put others in them.
-- +goose StatementBegin
CREATE FUNCTION note_user(changed integer, former text) RETURNS void LANGUAGE sql AS $$
    SELECT note_access(user_account(u.id, u.email, u.created_at), jsonb_build_object(
        'role', u.role, 'all_sites', u.all_sites,
        'sites', ARRAY(SELECT s.slug FROM user_sight m JOIN sites s ON s.id = m.site_id WHERE m.user_id = u.id ORDER BY 1),
        'regions', ARRAY(SELECT m.region_id::text FROM user_regions m WHERE m.user_id = u.id ORDER BY 1),
        'password_hash', u.password_hash, 'totp_sealed', encode(u.totp_sealed, 'hex'),
        'recovery_hashes', ARRAY(SELECT encode(h, 'hex') FROM unnest(u.recovery_hashes) h),
        -- The ways to sign in that these replace. Any other was set later, by a release that keeps no record.
        'replaces', ARRAY(
            SELECT jsonb_array_elements_text(c.access->'replaces') FROM access_changes c WHERE c.account = user_account(u.id, u.email, u.created_at)
            UNION SELECT coalesce(former, sign_in_mark(u.password_hash, u.totp_sealed))
            UNION SELECT sign_in_mark(u.password_hash, u.totp_sealed) ORDER BY 1)
    )) FROM users u WHERE u.id = changed
$$;

CREATE FUNCTION note_token(changed integer) RETURNS void LANGUAGE sql AS $$
    SELECT note_access(token_account(t.secret_hash), jsonb_build_object(
        'role', t.role, 'all_sites', t.all_sites,
        'sites', ARRAY(SELECT s.slug FROM token_sight m JOIN sites s ON s.id = m.site_id WHERE m.token_id = t.id ORDER BY 1),
        'regions', ARRAY(SELECT m.region_id::text FROM token_regions m WHERE m.token_id = t.id ORDER BY 1)
    )) FROM tokens t WHERE t.id = changed
$$;

CREATE OR REPLACE FUNCTION note_user_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME <> 'users' THEN
        PERFORM note_user(OLD.user_id, NULL);
    ELSIF TG_OP = 'UPDATE' THEN
        PERFORM note_user(OLD.id, sign_in_mark(OLD.password_hash, OLD.totp_sealed));
    ELSE
        PERFORM note_access(user_account(OLD.id, OLD.email, OLD.created_at), NULL);
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION note_token_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME <> 'tokens' THEN
        PERFORM note_token(OLD.token_id);
    ELSIF TG_OP = 'UPDATE' THEN
        PERFORM note_token(OLD.id);
    ELSE
        PERFORM note_access(token_account(OLD.secret_hash), NULL);
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION note_region_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM note_user(m.user_id, NULL) FROM user_regions m WHERE m.region_id IN (OLD.region_id, NEW.region_id);
    PERFORM note_token(m.token_id) FROM token_regions m WHERE m.region_id IN (OLD.region_id, NEW.region_id);
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON user_regions
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_user_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON token_regions
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_token_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON site_regions
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_region_access();
