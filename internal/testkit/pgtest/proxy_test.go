package pgtest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/testkit/pgtest"
)

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func TestCutDropsAndRefusesUntilRestore(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	conn := connect(t, proxy.URL())

	proxy.Cut()
	if conn.Ping(t.Context()) == nil {
		t.Error("an open connection survived the cut")
	}
	if _, err := pgx.Connect(t.Context(), proxy.URL()); err == nil {
		t.Error("a new connection got through the cut")
	}
	proxy.Restore()
	if err := connect(t, proxy.URL()).Ping(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestStallHoldsTrafficUntilRestore(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	conn := connect(t, proxy.URL())

	proxy.Stall()
	answered := make(chan error, 1)
	go func() { answered <- conn.Ping(t.Context()) }()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := pgx.Connect(ctx, proxy.URL()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("connecting through a stall gave %v, want a timeout", err)
	}
	if len(answered) > 0 {
		t.Error("a query got through the stall")
	}
	proxy.Restore()
	if err := <-answered; err != nil {
		t.Error(err)
	}
	proxy.Stall() // the cleanup must cope with this too
}
