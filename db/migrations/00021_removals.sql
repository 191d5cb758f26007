-- +goose Up

ALTER TABLE erasures
    -- A server has yet to go over all that is stored for it. That holds for every
    -- erasure from before this column, which left more than the harmless fields.
    ADD due      boolean NOT NULL DEFAULT true,
    -- What a restore brought back of the caller, and is withheld until it is erased again:
    -- 'calls' and their events, only 'events', or nothing.
    ADD restored text    NOT NULL DEFAULT '' CHECK (restored IN ('calls', 'events', ''));

-- The providers' ids of erased callers' calls, and of those calls' legs. They find the
-- events that name nothing else, such as a transcript. Rows are only ever added.
CREATE TABLE erased_ids (
    provider text    NOT NULL,
    id       text    COLLATE "C" NOT NULL,
    alias    text    NOT NULL,
    -- False until the events that were stored before this row have been searched for it.
    searched boolean NOT NULL,
    PRIMARY KEY (provider, id)
);

-- The latest change to the access of each person and token. Triggers write it, so no
-- way of making a change can miss it. Instances copy it to their data folders.
CREATE TABLE access_changes (
    account text   COLLATE "C" PRIMARY KEY,
    -- Microseconds, but rising with each change whatever the clock does.
    version bigint NOT NULL,
    -- What the account was left with. Null means that it was removed.
    access  jsonb
);

-- An address, a name or an id can each come to mean another account. These cannot.
-- +goose StatementBegin
CREATE FUNCTION user_account(id integer, email text, created_at timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT 'user:' || encode(sha256(convert_to(id || ' ' || email, 'UTF8') || timestamptz_send(created_at)), 'hex')
$$;
CREATE FUNCTION token_account(secret_hash bytea) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'token:' || encode(sha256(secret_hash), 'hex')
$$;
CREATE FUNCTION sign_in_mark(password_hash text, totp_sealed bytea) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT left(encode(sha256(convert_to(password_hash, 'UTF8') || coalesce(totp_sealed, '')), 'hex'), 16)
$$;
CREATE FUNCTION lesser_role(one text, other text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT r FROM unnest(ARRAY[one, other]) r ORDER BY array_position(ARRAY['display', 'staff', 'manager', 'admin'], r) NULLS FIRST LIMIT 1
$$;

CREATE FUNCTION note_access(changed text, left_with jsonb) RETURNS void LANGUAGE sql AS $$
    INSERT INTO access_changes AS c (account, version, access)
    VALUES (changed, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, left_with)
    ON CONFLICT (account) DO UPDATE SET version = greatest(c.version + 1, excluded.version), access = excluded.access
    WHERE c.access IS DISTINCT FROM excluded.access
$$;

CREATE FUNCTION note_user_access() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed integer;
    former  text;
BEGIN
    IF TG_TABLE_NAME = 'user_sites' THEN
        changed := OLD.user_id;
    ELSIF TG_OP = 'UPDATE' THEN
        changed := OLD.id;
        former := sign_in_mark(OLD.password_hash, OLD.totp_sealed);
    ELSE
        PERFORM note_access(user_account(OLD.id, OLD.email, OLD.created_at), NULL);
    END IF;
    PERFORM note_access(user_account(u.id, u.email, u.created_at), jsonb_build_object(
        'role', u.role, 'all_sites', u.all_sites,
        'sites', ARRAY(SELECT s.slug FROM user_sites m JOIN sites s ON s.id = m.site_id WHERE m.user_id = u.id ORDER BY 1),
        'password_hash', u.password_hash, 'totp_sealed', encode(u.totp_sealed, 'hex'),
        'recovery_hashes', ARRAY(SELECT encode(h, 'hex') FROM unnest(u.recovery_hashes) h),
        -- The ways to sign in that these replace. Any other was set later, by a release that keeps no record.
        'replaces', ARRAY(
            SELECT jsonb_array_elements_text(c.access->'replaces') FROM access_changes c WHERE c.account = user_account(u.id, u.email, u.created_at)
            UNION SELECT coalesce(former, sign_in_mark(u.password_hash, u.totp_sealed))
            UNION SELECT sign_in_mark(u.password_hash, u.totp_sealed) ORDER BY 1)
    )) FROM users u WHERE u.id = changed;
    RETURN NULL;
END
$$;

CREATE FUNCTION note_token_access() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed integer;
BEGIN
    IF TG_TABLE_NAME = 'token_sites' THEN
        changed := OLD.token_id;
    ELSIF TG_OP = 'UPDATE' THEN
        changed := OLD.id;
    ELSE
        PERFORM note_access(token_account(OLD.secret_hash), NULL);
    END IF;
    PERFORM note_access(token_account(t.secret_hash), jsonb_build_object(
        'role', t.role, 'all_sites', t.all_sites,
        'sites', ARRAY(SELECT s.slug FROM token_sites m JOIN sites s ON s.id = m.site_id WHERE m.token_id = t.id ORDER BY 1)
    )) FROM tokens t WHERE t.id = changed;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

-- They run at the commit, and so see a whole change. None fires on an insert, which is all that a restore does.
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE OF role, all_sites, password_hash, totp_sealed, recovery_hashes ON users
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_user_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON user_sites
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_user_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE OF role, all_sites ON tokens
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_token_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON token_sites
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_token_access();
