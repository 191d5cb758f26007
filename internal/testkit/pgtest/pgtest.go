// Package pgtest gives each test a migrated database of its own on a real
// PostgreSQL. A package that uses it needs:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/postgres"
)

// Generous, since it only has to end a hang.
const patience = 2 * time.Minute

// shared starts the test binary's server on first use, so that a run of tests
// that need no database does not pay for one. Main sets it.
var shared func() (*server, error)

// Main runs the tests, then stops and deletes the server if any test used it.
func Main(m *testing.M) int {
	var started *server
	shared = sync.OnceValues(func() (*server, error) {
		var err error
		started, err = startServer()
		return started, err
	})
	code := m.Run()
	if started != nil {
		if err := started.close(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			return 1
		}
	}
	return code
}

// URL returns the address of a new, migrated database that is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	return newDatabase(t, migratedTemplate)
}

// EmptyURL is URL without the migrations, for tests of a first start.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return newDatabase(t, "template0")
}

// Pool returns a pool on a new, migrated database.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return PoolOn(t, URL(t))
}

// PoolOn returns a pool set up as Callvault's own are, closed when the test ends.
func PoolOn(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(url, postgres.PoolConfig{Name: "test", Size: 16, StatementTimeout: patience})
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func newDatabase(t testing.TB, template string) string {
	t.Helper()
	if shared == nil {
		t.Fatal("pgtest: add `func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }` to this package")
	}
	s, err := shared()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	if err := s.exec("CREATE DATABASE " + name + " TEMPLATE " + template); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := s.exec("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return s.url(name)
}

// withPatience is not tied to a test, because cleanups run after its context has ended.
func withPatience() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), patience)
}
