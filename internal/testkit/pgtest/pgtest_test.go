package pgtest_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const isMigrated = "SELECT to_regclass('goose_db_version') IS NOT NULL"

func TestParallelTestsGetMigratedDatabasesOfTheirOwn(t *testing.T) {
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			pool := pgtest.Pool(t)
			var migrated bool
			if err := pool.QueryRow(t.Context(), isMigrated).Scan(&migrated); err != nil || !migrated {
				t.Fatalf("migrated = %v, %v", migrated, err)
			}
			if _, err := pool.Exec(t.Context(), "CREATE TABLE only_mine ()"); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestEmptyURLHasNoSchema(t *testing.T) {
	var migrated bool
	if err := pgtest.PoolOn(t, pgtest.EmptyURL(t)).QueryRow(t.Context(), isMigrated).Scan(&migrated); err != nil || migrated {
		t.Fatalf("migrated = %v, %v", migrated, err)
	}
}

func TestDatabaseIsDroppedEvenWithAConnectionLeftOpen(t *testing.T) {
	var conn *pgx.Conn
	if !t.Run("leaks", func(t *testing.T) {
		var err error
		if conn, err = pgx.Connect(t.Context(), pgtest.URL(t)); err != nil {
			t.Fatal(err)
		}
	}) {
		return
	}
	defer func() { _ = conn.Close(t.Context()) }()
	var left int
	err := pgtest.Pool(t).QueryRow(t.Context(), "SELECT count(*) FROM pg_database WHERE datname = $1", conn.Config().Database).Scan(&left)
	if err != nil || left != 0 {
		t.Fatalf("databases left = %d, %v", left, err)
	}
}
