package app_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/audit"
	"callvault/internal/platform/postgres"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

// writeAged adds a line for each age, in the order given.
func writeAged(t *testing.T, q postgres.Querier, ages ...time.Duration) {
	t.Helper()
	for _, age := range ages {
		if _, err := audit.Write(t.Context(), q, audit.Entry{At: morning.Add(-age), Action: "call.view"}); err != nil {
			t.Fatal(err)
		}
	}
}

func agesKept(t *testing.T, q postgres.Querier) (ages []time.Duration) {
	t.Helper()
	entries, _, err := audit.Search(t.Context(), q, audit.Filter{Action: "call.view"}, 100)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range slices.Backward(entries) {
		ages = append(ages, morning.Sub(e.At))
	}
	return ages
}

func TestTheAuditLogIsPrunedByItsRetentionAndItsOwnOrder(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	// The line of 50 years was written under a clock that had lost its battery.
	ages := []time.Duration{7 * year, 6*year + 5*day, 6 * year, 3 * year, 50 * year, 0}
	writeAged(t, pool, ages...)
	for _, step := range []struct {
		what      string
		retention audit.Retention
		now       time.Time
		want      []time.Duration
	}{
		{"for ever", audit.Forever, morning, ages},
		{"a clock 20 years ahead", audit.UsualRetention, morning.Add(20 * year), ages},
		{"six years", audit.UsualRetention, morning, ages[2:]},
		{"three years", 3, morning, ages[3:]},
	} {
		if err := errors.Join(audit.SetRetention(t.Context(), pool, step.retention), audit.Prune(t.Context(), pool, step.now)); err != nil {
			t.Fatal(err)
		}
		if got := agesKept(t, pool); !slices.Equal(got, step.want) {
			t.Errorf("%s kept %v, want %v", step.what, got, step.want)
		}
	}
	if lines, _, err := audit.Search(t.Context(), pool, audit.Filter{Action: "audit.prune"}, 10); err != nil || len(lines) != 2 {
		t.Errorf("two prunings left %v, %v", lines, err)
	}
}

func TestALeapPrunesNoAuditLineEarly(t *testing.T) {
	c, machine := newClinicOn(t)
	ages := []time.Duration{7 * year, 6*year - 5*day, 5 * year, 4*year - 5*day, 0}
	c.restartOn(machine, func() {
		pool, err := pgxpool.New(t.Context(), c.Config.DatabaseURL)
		c.must(err)
		defer pool.Close()
		writeAged(t, pool, ages...)
		machine.Leap(2 * year)
	})
	apptest.Eventually(t, "the server to prune", func() bool { return len(agesKept(t, c.Pool)) < len(ages) })
	if got := agesKept(t, c.Pool); !slices.Equal(got, ages[1:]) {
		t.Errorf("kept %v, want %v", got, ages[1:])
	}
}
