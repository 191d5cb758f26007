-- +goose Up

-- access_changes now also has a person's changed address, a token's expiry, and under names of
-- their own the access policy, the identity provider in use and each of its rules.

-- So that the first change to the policy is an update, which its trigger sees.
INSERT INTO access_policy DEFAULT VALUES ON CONFLICT DO NOTHING;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION note_user(changed integer, former text) RETURNS void LANGUAGE sql AS $$
    SELECT note_access(user_account(u.id, u.email, u.created_at), jsonb_build_object(
        'role', u.role, 'all_sites', u.all_sites,
        'sites', ARRAY(SELECT s.slug FROM user_sight m JOIN sites s ON s.id = m.site_id WHERE m.user_id = u.id ORDER BY 1),
        'regions', ARRAY(SELECT m.region_id::text FROM user_regions m WHERE m.user_id = u.id ORDER BY 1),
        'email', CASE WHEN u.first_email <> '' THEN u.email END,
        'password_hash', u.password_hash, 'totp_sealed', encode(u.totp_sealed, 'hex'),
        'recovery_hashes', ARRAY(SELECT encode(h, 'hex') FROM unnest(u.recovery_hashes) h),
        -- The ways to sign in that these replace. Any other was set later, by a release that keeps no record.
        'replaces', ARRAY(
            SELECT jsonb_array_elements_text(c.access->'replaces') FROM access_changes c WHERE c.account = user_account(u.id, u.email, u.created_at)
            UNION SELECT coalesce(former, sign_in_mark(u.password_hash, u.totp_sealed))
            UNION SELECT sign_in_mark(u.password_hash, u.totp_sealed) ORDER BY 1)
    )) FROM users u WHERE u.id = changed
$$;

-- A change of term sets the role too, and so fires the trigger. A new token's first term does not.
CREATE OR REPLACE FUNCTION note_token(changed integer) RETURNS void LANGUAGE sql AS $$
    SELECT note_access(token_account(t.secret_hash), jsonb_build_object(
        'role', t.role, 'all_sites', t.all_sites,
        'sites', ARRAY(SELECT s.slug FROM token_sight m JOIN sites s ON s.id = m.site_id WHERE m.token_id = t.id ORDER BY 1),
        'regions', ARRAY(SELECT m.region_id::text FROM token_regions m WHERE m.token_id = t.id ORDER BY 1),
        'expires_at', extract(epoch FROM t.expires_at), 'warn_at', extract(epoch FROM t.warn_at)
    )) FROM tokens t WHERE t.id = changed
$$;

CREATE FUNCTION rule_account(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT 'rule:' || encode(sha256(convert_to(value, 'UTF8')), 'hex')
$$;

-- Its sites include those that were merged into them, under which a backup may have the rule.
CREATE FUNCTION note_rule(changed text) RETURNS void LANGUAGE sql AS $$
    SELECT note_access(rule_account(changed), (SELECT jsonb_build_object(
        'role', r.role, 'all_sites', r.all_sites, 'regions', r.regions,
        'sites', ARRAY(
            WITH RECURSIVE given AS (
                SELECT s.id FROM sites s
                WHERE s.id = ANY (r.sites) OR s.id IN (SELECT m.site_id FROM site_regions m WHERE m.region_id = ANY (r.regions))
                UNION SELECT m.site_id FROM site_merges m JOIN given g ON g.id = m.into_site_id
            ) SELECT s.slug FROM sites s JOIN given g ON g.id = s.id ORDER BY 1)
    ) FROM sso_rules r WHERE r.value = changed))
$$;

CREATE OR REPLACE FUNCTION note_region_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM note_user(m.user_id, NULL) FROM user_regions m WHERE m.region_id IN (OLD.region_id, NEW.region_id);
    PERFORM note_token(m.token_id) FROM token_regions m WHERE m.region_id IN (OLD.region_id, NEW.region_id);
    PERFORM note_rule(r.value) FROM sso_rules r WHERE r.regions && ARRAY[OLD.region_id, NEW.region_id];
    RETURN NULL;
END
$$;

CREATE FUNCTION note_policy_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'sso_rules' THEN
        PERFORM note_rule(OLD.value);
    ELSIF TG_TABLE_NAME = 'sso_providers' THEN
        PERFORM note_access('provider', (SELECT to_jsonb(p) - 'trouble' || jsonb_build_object('secret_sealed', encode(p.secret_sealed, 'base64'))
                                         FROM sso_providers p WHERE p.in_use));
    ELSE
        PERFORM note_access('policy', to_jsonb(p)) FROM access_policy p;
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE CONSTRAINT TRIGGER note_address AFTER UPDATE OF email ON users
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_user_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE ON sso_rules
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_policy_access();
CREATE CONSTRAINT TRIGGER note_access AFTER DELETE OR UPDATE OF in_use, required ON sso_providers
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_policy_access();
CREATE CONSTRAINT TRIGGER note_access AFTER UPDATE ON access_policy
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_policy_access();
