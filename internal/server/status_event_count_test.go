package server_test

import (
	"testing"

	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
	"callvault/internal/vault/vaultdb"
)

func TestEventCountStaysExact(t *testing.T) {
	t.Parallel()
	a, ctx := apptest.Start(t), t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(sql string) {
		t.Helper()
		_, err := a.Pool.Exec(ctx, sql)
		must(err)
	}
	move := func() (upTo int64) {
		run("UPDATE event_count SET moved_at = 'epoch'")
		must(vaultdb.New(a.Pool).EventCountMove(ctx))
		must(a.Pool.QueryRow(ctx, "SELECT up_to_id FROM event_count").Scan(&upTo))
		return upTo
	}
	want := func(events int64) {
		t.Helper()
		if got, err := vault.Count(ctx, a.Pool); err != nil || got != events {
			t.Errorf("counted %d events, want %d: %v", got, events, err)
		}
	}
	const insert = `INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
		VALUES (now(), 1, 1, gen_random_uuid(), 'webhook', '', '')`

	// The first id commits last, after the mark has had every chance to pass it.
	late := a.Begin()
	_, err := late.Exec(ctx, insert)
	must(err)
	run(insert)
	for range 3 {
		move()
	}
	want(1)
	must(late.Commit(ctx))
	want(2)

	apptest.Eventually(t, "the mark to move", func() bool { return move() == 2 })
	run(insert)
	want(3)
	run("DELETE FROM events WHERE id <> 2")
	want(1)
}
