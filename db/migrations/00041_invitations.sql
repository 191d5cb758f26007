-- +goose Up

ALTER TABLE users
    -- The user who made the latest link, or 0. It is no reference, so that a link does not outlive its maker by losing them.
    ADD link_by     integer NOT NULL DEFAULT 0,
    -- The address that the account was made with, once it has had another. Its
    -- authenticator's secret and the record of its access stay under that one.
    ADD first_email text    NOT NULL DEFAULT '';

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION user_account(id integer, email text, created_at timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT 'user:' || encode(sha256(
        convert_to($1 || ' ' || coalesce((SELECT nullif(u.first_email, '') FROM users u WHERE u.id = $1), $2), 'UTF8') || timestamptz_send($3)), 'hex')
$$;

CREATE OR REPLACE FUNCTION note_user_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME <> 'users' THEN
        PERFORM note_user(OLD.user_id, NULL);
    ELSIF TG_OP = 'UPDATE' THEN
        PERFORM note_user(OLD.id, sign_in_mark(OLD.password_hash, OLD.totp_sealed));
    ELSE
        PERFORM note_access(user_account(OLD.id, coalesce(nullif(OLD.first_email, ''), OLD.email), OLD.created_at), NULL);
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
