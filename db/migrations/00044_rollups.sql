-- +goose Up

-- Sums over one site's day or month. All can be made again from the calls: see internal/insight/rollup.
CREATE TABLE rollups (
    kind        text        COLLATE "C" NOT NULL,
    monthly     boolean     NOT NULL,
    site_id     integer     NOT NULL,
    from_at     timestamptz NOT NULL,
    to_at       timestamptz NOT NULL,
    -- A hash of what it went by besides the calls, such as the site's zone, hours and targets.
    basis       bigint      NOT NULL,
    -- Time alone changes some sums, as when a live call expires. They hold while the clock is between these.
    valid_from  timestamptz NOT NULL,
    valid_until timestamptz NOT NULL,
    -- The sums rest too on what these callers did between these times, at any site.
    reach_from  timestamptz NOT NULL,
    reach_to    timestamptz NOT NULL,
    callers     integer[]   NOT NULL,
    sums        bytea       NOT NULL,
    PRIMARY KEY (kind, monthly, site_id, from_at)
);
CREATE INDEX rollups_by_reach ON rollups (reach_to);
-- They are dense already, and expanding them would cost a report more than reading them.
ALTER TABLE rollups ALTER sums SET STORAGE EXTERNAL, ALTER callers SET STORAGE EXTERNAL, ALTER callers SET STATISTICS 0;

-- Where calls have changed since the rollups there were counted. Writers only add rows,
-- and there is no index, so they never wait for each other.
CREATE TABLE rollup_marks (
    site_id  integer     NOT NULL,
    first_at timestamptz NOT NULL,
    last_at  timestamptz NOT NULL,
    callers  integer[]   NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
ALTER TABLE rollup_marks ALTER callers SET STATISTICS 0;

CREATE INDEX callback_actions_to_site ON callback_actions (to_site_id, done_at) WHERE to_site_id IS NOT NULL;

-- One of 65,536 groups, each of which holds far too many numbers to tell who rang.
-- A call with no number is a caller of its own.
-- +goose StatementBegin
CREATE FUNCTION caller_group(number text, call_id uuid) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtext((CASE WHEN number = '' THEN call_id::text ELSE number END) COLLATE "C") & 65535
$$;
-- +goose StatementEnd

-- Triggers write the marks, so that no way of changing a call can miss one, and each commits with its change.
-- +goose StatementBegin
CREATE FUNCTION mark_changed_calls() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO rollup_marks
        SELECT site_id, min(started_at), max(started_at), array_agg(caller_group(CASE WHEN direction = 'inbound' THEN from_number ELSE to_number END, id))
        FROM new_calls GROUP BY site_id, floor(date_part('epoch', started_at) / 86400);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO rollup_marks
        SELECT site_id, min(started_at), max(started_at), array_agg(caller_group(CASE WHEN direction = 'inbound' THEN from_number ELSE to_number END, id))
        FROM old_calls GROUP BY site_id, floor(date_part('epoch', started_at) / 86400);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER mark_added AFTER INSERT ON calls REFERENCING NEW TABLE AS new_calls
    FOR EACH STATEMENT EXECUTE FUNCTION mark_changed_calls();
CREATE TRIGGER mark_changed AFTER UPDATE ON calls REFERENCING OLD TABLE AS old_calls NEW TABLE AS new_calls
    FOR EACH STATEMENT EXECUTE FUNCTION mark_changed_calls();
CREATE TRIGGER mark_removed AFTER DELETE ON calls REFERENCING OLD TABLE AS old_calls
    FOR EACH STATEMENT EXECUTE FUNCTION mark_changed_calls();

-- +goose StatementBegin
CREATE FUNCTION mark_callback_action() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    a callback_actions;
BEGIN
    FOREACH a IN ARRAY ARRAY[OLD, NEW] LOOP
        CONTINUE WHEN a.id IS NULL;
        INSERT INTO rollup_marks
        -- At its own time too, since an old case that is put back takes in any that the caller has waiting then.
        SELECT a.site_id, t, t, ARRAY[caller_group(a.number, a.call_id)] FROM unnest(ARRAY[a.owed_since, a.done_at]) t
        UNION ALL
        SELECT c.site_id, c.started_at, c.started_at, ARRAY[caller_group(c.from_number, c.id)] FROM calls c WHERE c.id = ANY (a.call_ids || a.call_id)
        UNION ALL
        -- A case that is handed on counts at its new site, on whichever day its first call proves to have been.
        SELECT a.to_site_id, a.owed_since - interval '8 days', greatest(a.done_at, a.owed_since), '{}' WHERE a.to_site_id IS NOT NULL;
    END LOOP;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER mark_action AFTER INSERT OR UPDATE OR DELETE ON callback_actions FOR EACH ROW EXECUTE FUNCTION mark_callback_action();

-- +goose StatementBegin
CREATE FUNCTION mark_ignored_number() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- The rollups' own lock. A call that commits too late to be seen below then keeps its mark until this commits too.
    PERFORM pg_advisory_xact_lock(7315, 1);
    INSERT INTO rollup_marks
    SELECT c.site_id, min(c.started_at), max(c.started_at), ARRAY[caller_group(c.from_number, NULL)] FROM calls c
    WHERE c.direction <> 'outbound' AND reverse(c.from_number) IN (reverse(OLD.number), reverse(NEW.number))
    GROUP BY c.site_id, c.from_number, floor(date_part('epoch', c.started_at) / 86400);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER mark_ignored AFTER INSERT OR UPDATE OR DELETE ON ignored_numbers FOR EACH ROW EXECUTE FUNCTION mark_ignored_number();
