-- +goose Up

-- One row. Every change to sites, mappings or sources raises the revision,
-- which tells running instances to read them again.
CREATE TABLE settings (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision bigint  NOT NULL DEFAULT 1
);
INSERT INTO settings DEFAULT VALUES;

CREATE TABLE sites (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slug       text        NOT NULL UNIQUE,
    name       text        NOT NULL,
    zone       text        NOT NULL,
    hours      text        NOT NULL,
    target_s   integer     NOT NULL,
    short_s    integer     NOT NULL,
    created_at timestamptz NOT NULL
);

-- A number, queue, extension or single-site source belongs to a site from `since`
-- until the next row for the same value. A null site ends the mapping.
CREATE TABLE mappings (
    id      integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind    text        NOT NULL CHECK (kind IN ('number', 'queue', 'extension', 'source')),
    value   text        NOT NULL,
    since   timestamptz NOT NULL,
    site_id integer REFERENCES sites ON DELETE SET NULL,
    UNIQUE (kind, value, since)
);

-- A removed source keeps its row, because its events stay in the vault.
CREATE TABLE sources (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text        NOT NULL,
    provider   text        NOT NULL,
    sealed     bytea,
    created_at timestamptz NOT NULL,
    removed_at timestamptz
);
CREATE UNIQUE INDEX sources_name ON sources (name) WHERE removed_at IS NULL;

CREATE TABLE source_sites (
    source_id integer NOT NULL REFERENCES sources,
    site_id   integer NOT NULL REFERENCES sites ON DELETE CASCADE,
    PRIMARY KEY (source_id, site_id)
);

-- The vault. The tables on the path of every event have no foreign keys: each
-- would lock the same few parent rows in every commit.
CREATE TABLE events (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    received_at timestamptz NOT NULL,
    source_id   integer     NOT NULL,
    deliveries  integer     NOT NULL,
    -- What it took to finish. Until then the row in `pending` has the count.
    attempts    integer     NOT NULL DEFAULT 1,
    event_key   text        COLLATE "C" NOT NULL,
    origin      text        COLLATE "C" NOT NULL,
    last_error  text,
    -- The request line and the headers needed to verify again, as in HTTP.
    head        bytea       NOT NULL,
    body        bytea       NOT NULL,
    UNIQUE (source_id, event_key)
) WITH (
    -- Compressing an ordinary webhook would cost more than the rest of storing it.
    toast_tuple_target = 8160
);
CREATE INDEX events_recent ON events (source_id, origin, id);

-- Unfinished events. Lane 0 is live, 1 is bulk, 2 is dead. A claim changes no
-- indexed column, so it is a heap-only update.
CREATE TABLE pending (
    event_id   bigint      PRIMARY KEY,
    queued_at  timestamptz NOT NULL,
    ready_at   timestamptz NOT NULL,
    size       integer     NOT NULL,
    attempts   integer     NOT NULL DEFAULT 0,
    -- Rises with every claim and never falls, so a late worker cannot finish.
    claim      integer     NOT NULL DEFAULT 0,
    lane       smallint    NOT NULL,
    leased     boolean     NOT NULL DEFAULT false,
    last_error text
) WITH (
    fillfactor = 50,
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0,
    vacuum_truncate = false
);
CREATE INDEX pending_order ON pending (lane, event_id);

-- What one event says about one call, as a JSON array of facts.
CREATE TABLE facts (
    call_id  uuid   NOT NULL,
    event_id bigint NOT NULL,
    facts    bytea  NOT NULL,
    PRIMARY KEY (call_id, event_id)
);
CREATE INDEX facts_event ON facts (event_id);

-- The fold of each call's facts. Site 0 is "Unassigned".
CREATE TABLE calls (
    id               uuid        PRIMARY KEY,
    started_at       timestamptz NOT NULL,
    waiting_since    timestamptz,
    answered_at      timestamptz,
    ended_at         timestamptz,
    -- When a live call that stays silent stops counting as live.
    expires_at       timestamptz,
    source_id        integer     NOT NULL,
    site_id          integer     NOT NULL,
    wait_s           integer,
    talk_s           integer,
    total_s          integer,
    inferred         boolean     NOT NULL,
    settled          boolean     NOT NULL,
    recovered        boolean     NOT NULL,
    direction        text        NOT NULL,
    state            text        NOT NULL,
    outcome          text        NOT NULL,
    provider_call_id text        COLLATE "C" NOT NULL,
    from_number      text        COLLATE "C" NOT NULL,
    to_number        text        COLLATE "C" NOT NULL,
    queue            text        NOT NULL,
    agent            text        NOT NULL,
    -- Every mapping that could place the call, to find it when one changes.
    places           text[]      NOT NULL
) WITH (fillfactor = 90);
-- It carries all that figures are made from, so a report never visits the table,
-- where one site's calls are scattered among the others'.
CREATE INDEX calls_by_site ON calls (site_id, started_at) INCLUDE (wait_s, talk_s, expires_at, direction, outcome);
CREATE INDEX calls_live ON calls (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX calls_from ON calls (reverse(from_number));
CREATE INDEX calls_dialled ON calls (reverse(to_number)) WHERE direction <> 'inbound';

-- Calls to fold again because a mapping changed.
CREATE TABLE refolds (
    call_id uuid PRIMARY KEY
);

-- Which source has reported on which site, and when it last did.
CREATE TABLE feeds (
    site_id    integer NOT NULL,
    source_id  integer NOT NULL,
    webhook_at timestamptz,
    -- The last report made while a call was still going on.
    live_at    timestamptz,
    PRIMARY KEY (site_id, source_id)
) WITH (fillfactor = 30);

-- Something an admin should know about what a source sends.
CREATE TABLE notices (
    source_id integer     NOT NULL,
    code      text        NOT NULL,
    first_at  timestamptz NOT NULL,
    last_at   timestamptz NOT NULL,
    PRIMARY KEY (source_id, code)
);

-- Deliveries by minute. `replies` is a histogram of reply times.
CREATE TABLE traffic (
    source_id      integer     NOT NULL,
    minute         timestamptz NOT NULL,
    accepted       integer     NOT NULL,
    repeated       integer     NOT NULL,
    rejected       integer     NOT NULL,
    refused        integer     NOT NULL,
    replies        integer[]   NOT NULL,
    last_rejection text        NOT NULL,
    PRIMARY KEY (source_id, minute)
);

-- Site 0 means all sites, and source 0 no source in particular.
CREATE TABLE incidents (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code       text        NOT NULL,
    site_id    integer     NOT NULL,
    source_id  integer     NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at   timestamptz,
    message    text        NOT NULL
);
CREATE UNIQUE INDEX incidents_open ON incidents (code, site_id, source_id) WHERE ended_at IS NULL;
CREATE INDEX incidents_started ON incidents (started_at);

-- Who runs each periodic duty, and until when.
CREATE TABLE duties (
    name       text        PRIMARY KEY,
    holder     text        NOT NULL,
    renewed_at timestamptz NOT NULL,
    until      timestamptz NOT NULL
);
