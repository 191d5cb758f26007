package callback_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"callvault/internal/insight/callback"
	"callvault/internal/testkit/pgtest"
)

// longList has so many callers waiting, each of whom rang once in the last few days.
func longList(t testing.TB, callers int) *office {
	o := &office{t: t, pool: pgtest.Pool(t), now: minute(60)}
	o.Service = callback.NewService(o.pool, func() time.Time { return o.now })
	o.exec(`INSERT INTO sources (id, name, provider, created_at) OVERRIDING SYSTEM VALUE VALUES (101, 'main', 'twilio', $1)`, nine)
	o.exec(`INSERT INTO calls (id, started_at, ended_at, source_id, site_id, inferred, settled, recovered, direction, state, outcome,
			provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), at, at + interval '1 s', 101, 1 + n % 2, false, false, false, 'inbound', 'ended', 'abandoned',
			'', '+1312' || (2000000 + n), '+12025550100', '', '', '{}'
		FROM generate_series(1, $1::int) n, LATERAL (SELECT $2::timestamptz - n * interval '4 s' AS at) t`, callers, nine)
	o.exec(`ANALYZE calls`)
	return o
}

func TestALongListReusesItsOrderAndNeverItsRows(t *testing.T) {
	t.Parallel()
	const callers = 2500
	o := longList(t, callers)
	first := o.list()
	o.now = o.now.Add(time.Second)
	o.record(desk1, first.Rows[0].ID(), callback.Spoke, "")
	o.must(errOf(o.Claim(t.Context(), desk2, first.Rows[1].ID())))

	view := o.list()
	if len(view.Rows) != 99 || view.Rows[0].Claim.By != "desk2" || view.Claimed != 1 || view.Owed != callers || !view.CountedAt.Equal(first.At) {
		t.Errorf("%d rows of %d, with %d claimed, counted at %v", len(view.Rows), view.Owed, view.Claimed, view.CountedAt)
	}
	o.now = o.now.Add(3 * time.Minute)
	if view = o.list(); len(view.Rows) != 100 || view.Owed != callers-1 || !view.CountedAt.Equal(view.At) {
		t.Errorf("later, %d rows of %d, counted at %v", len(view.Rows), view.Owed, view.CountedAt)
	}
}

func TestPagesAndCursorsGoThroughTheListOnce(t *testing.T) {
	t.Parallel()
	o := longList(t, 60)
	o.exec(`UPDATE calls SET ended_at = date_trunc('minute', ended_at)`) // Many rows share a time.
	whole, err := o.Open(t.Context(), sites)
	o.must(err)
	var after callback.Cursor
	for skip := 0; skip < 60; skip += 7 {
		for _, want := range []callback.Query{{After: after}, {Skip: skip}} {
			want.Scope, want.Sites, want.Limit = everywhere, sites, 7
			view, err := o.View(t.Context(), want)
			o.must(err)
			same := slices.EqualFunc(view.Rows, whole[skip:min(skip+7, 60)], func(a, b callback.Row) bool { return a.ID() == b.ID() })
			if !same || (view.Next == nil) != (skip+7 >= 60) {
				t.Fatalf("the page at %d has %d rows, and next %v", skip, len(view.Rows), view.Next)
			}
			if view.Next != nil {
				after, _ = callback.ParseCursor(view.Next.String())
			}
		}
	}
}

func BenchmarkLongList(b *testing.B) {
	const callers = 110_000
	o := longList(b, callers)
	view := func(b *testing.B, desk *callback.Service, skip int) {
		got, err := desk.View(b.Context(), callback.Query{Scope: everywhere, Sites: sites, Skip: skip, Limit: 100})
		if err != nil || got.Owed != callers || len(got.Rows) != 100 {
			b.Fatalf("%d rows of %d, %v", len(got.Rows), got.Owed, err)
		}
	}
	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			o.Service = callback.NewService(o.pool, func() time.Time { return o.now })
			view(b, o.Service, 0)
		}
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
		b.ReportMetric(float64(memory.HeapSys)/1e6, "MB-peak")
	})
	view(b, o.Service, 0)
	for name, skip := range map[string]int{"first page": 0, "last page": callers - 100} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				view(b, o.Service, skip)
			}
		})
	}
}
