package main

import "context"

// The partial index is how a worker would find its work.
const oneInsertSchema = `
CREATE TABLE events (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source       text        NOT NULL,
    event_key    text        COLLATE "C" NOT NULL,
    received_at  timestamptz NOT NULL DEFAULT now(),
    processed_at timestamptz,
    signature    text        NOT NULL,
    body         bytea       NOT NULL,
    UNIQUE (source, event_key)
);
CREATE INDEX events_unprocessed ON events (id) WHERE processed_at IS NULL`

// serveOneInsert is the usual Go handler: one prepared INSERT, and so one commit, for each request.
func serveOneInsert(ctx context.Context, o processConfig) error {
	pool, err := baselinePool(ctx, o)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, oneInsertSchema); err != nil {
		return err
	}
	return serveBaseline(ctx, func(ctx context.Context, key, signature string, body []byte) error {
		_, err := pool.Exec(ctx, `INSERT INTO events (source, event_key, signature, body) VALUES ($1, $2, $3, $4)
			ON CONFLICT (source, event_key) DO NOTHING`, sourceName, key, signature, body)
		return err
	})
}
