package vault_test

import (
	"testing"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// A connection keeps its plans until the tables are next analysed, so plans made for an empty
// queue must suit one that has been used since. This session has no planner settings, as behind a pooler.
func TestAClaimDoesNotReadPastItsShareOfTheQueue(t *testing.T) {
	t.Parallel()
	pool, err := postgres.Open(pgtest.URL(t), postgres.PoolConfig{Name: "test", Size: 1, StatementTimeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()

	// One transaction, so that no analysis sees its rows and the count below is its own.
	tx, err := pool.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback(t.Context()) }()
	f := setUpOn(t, tx)

	f.take(vault.Live, start)
	f.hold(10 * vault.ClaimEvents)
	taken := len(f.take(vault.Live, start))

	var read int
	f.must(tx.QueryRow(t.Context(), "SELECT pg_stat_get_xact_tuples_returned('pending_order'::regclass)").Scan(&read))
	if taken != vault.ClaimEvents || read != taken {
		t.Errorf("a claim of %d events read %d entries of the queue", taken, read)
	}
}
