package damage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/platform/localpg"
	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/testkit/pgtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBisectingTriesEachSoundNumberOnceAndFindsEachBadOne(t *testing.T) {
	t.Parallel()
	for set := range 1 << 9 {
		var want, tried []int64
		for n := range int64(9) {
			if set>>n&1 == 1 {
				want = append(want, n)
			}
		}
		got, err := Bisect(0, 8, 5, func(first, last int64) error {
			if slices.ContainsFunc(want, func(n int64) bool { return first <= n && n <= last }) {
				return &pgconn.PgError{Code: "XX001"}
			}
			for n := first; n <= last; n++ {
				tried = append(tried, n)
			}
			return nil
		})
		all := slices.Sorted(slices.Values(slices.Concat(tried, got)))
		if err != nil || !slices.Equal(got, want) || !slices.Equal(all, []int64{0, 1, 2, 3, 4, 5, 6, 7, 8}) {
			t.Fatalf("found %v of %v, and kept %v: %v", got, want, tried, err)
		}
	}
}

// This is the usual lot of someone with a DATABASE_URL.
func TestARoleThatIsNoSuperuserFindsAndRepairsDamage(t *testing.T) {
	t.Parallel()
	for _, tidRanges := range []bool{true, false} {
		t.Run(fmt.Sprint("ranges ", tidRanges), func(t *testing.T) {
			t.Parallel()
			ctx, dir := t.Context(), t.TempDir()
			cluster, err := localpg.StartThrowaway(ctx, dir)
			must(t, err)
			t.Cleanup(func() { must(t, cluster.Close()) })
			admin, err := pgx.Connect(ctx, cluster.URL())
			must(t, err)
			_, err = admin.Exec(ctx, "CREATE ROLE practice LOGIN; ALTER DATABASE callvault OWNER TO practice")
			must(t, err)
			url := func() string { return strings.Replace(cluster.URL(), "callvault@", "practice@", 1) }
			must(t, postgres.Migrate(ctx, url()))
			_, err = admin.Exec(ctx, `INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
				SELECT now(), 1, 1, n, 'webhook', 'POST', repeat('x', 1900)::bytea FROM generate_series(1, 40) n;
				INSERT INTO audit_log (at, actor, via, address, action, detail, outcome) VALUES (now(), '', '', '', '', '', '');
				CREATE TABLE another_programs AS SELECT 1 AS n; ALTER TABLE another_programs OWNER TO practice`)
			must(t, err)
			var pages []pgtest.Page
			for relation, page := range map[string]int64{"'events'": 3, "'audit_log_actor'": 1, "'another_programs'": 0} {
				pages = append(pages, pgtest.PageOf(t, admin, dir, relation, page))
			}
			must(t, admin.Close(ctx))
			must(t, cluster.Close())
			for _, page := range pages {
				page.FlipBit(t)
			}
			cluster, err = localpg.StartThrowaway(ctx, dir)
			must(t, err)

			s, err := Connect(ctx, url(), nil)
			must(t, err)
			defer s.Close()
			s.tidRanges = s.tidRanges && tidRanges
			_, state, err := s.Check(ctx)
			if want := "the index audit_log_actor, 1 page of the table events"; err != nil || state.Places != want || s.Conclusive() {
				t.Fatalf("found %+v, want %s: %v", state, want, err)
			}
			done, err := s.Repair(ctx, Repair{AcceptLoss: true, Now: time.Now()})
			if err != nil || !strings.Contains(strings.Join(done.Notes, " "), "Lost 4 raw events") {
				t.Fatalf("the repair did %v: %v", done, err)
			}
			if _, state, err = s.Check(ctx); err != nil || state.Found {
				t.Errorf("afterwards found %+v: %v", state, err)
			}

			// Its page is as damaged as it was, so the repair did not write it afresh.
			if _, err := s.conn.Exec(ctx, "TABLE another_programs"); !postgres.IsDamage(err) {
				t.Errorf("reading another program's table gave %v", err)
			}

			// Such a reading cannot rule out what a query met, so only a repair ends that.
			var watch Watch
			q := s.conn
			watch.Met()
			must(t, watch.Report(ctx, q))
			must(t, watch.CheckIfDue(ctx, q, url()))
			if row, err := platformdb.New(q).DamageRead(ctx); err != nil || !row.Found || row.Due {
				t.Errorf("after a reading that found nothing: %+v, %v", row, err)
			}
			_, err = s.Repair(ctx, Repair{})
			if err != nil || watch.State(ctx, q).Found {
				t.Errorf("a repair did not end it: %v", err)
			}
		})
	}
}
