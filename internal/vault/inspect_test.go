package vault_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestASearchFindsWhatAFullScanWould(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	f := fixture{T: t, q: pool}
	// A second apart, but for three that a spool held back. The last thousand are too new for a span.
	_, err := pool.Exec(t.Context(), `
		INSERT INTO sources (name, provider, created_at) VALUES ('a', 'twilio', now()), ('b', 'twilio', now());
		INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
		SELECT '2026-03-03 15:00Z'::timestamptz + CASE WHEN n IN (4500, 4501, 8900) THEN 1990 ELSE n END * interval '1 second',
		       1 + n % 2, 1, n, CASE WHEN n % 7 = 0 THEN 'sweep' ELSE 'webhook' END, 'POST /', '' FROM generate_series(1, 9000) n;
		INSERT INTO pending (event_id, lane, queued_at, ready_at, size) SELECT id, id % 3, now(), now(), 0 FROM events WHERE id % 5 = 0;
		UPDATE event_count SET up_to_id = 8500`)
	f.must(err)
	f.must(vault.NoteSpans(t.Context(), f.q))
	var spans int
	f.must(pool.QueryRow(t.Context(), "SELECT count(*) FROM event_spans").Scan(&spans))
	all, _, err := vault.List(t.Context(), f.q, vault.Listing{Limit: 10_000})
	if err != nil || spans != 4 || len(all) != 9000 {
		t.Fatalf("%d spans of %d events, %v", spans, len(all), err)
	}

	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	for _, l := range []vault.Listing{
		{Since: at(1980), Until: at(2020)},
		{Since: at(1990), Until: at(1991)},
		{Since: at(8950)},
		{Until: at(40), SourceID: 2},
		{Since: at(1900), Until: at(2100), State: vault.Dead},
		{Since: at(1900), Until: at(2100), State: vault.Pending, SourceID: 1},
		{Since: at(1900), Until: at(2100), State: vault.Done, Origin: vault.Sweep},
		{Among: []int64{5, 10, 15, 20, 35, 50, 65, 80, 95, 110, 125, 140, 155, 8000}, State: vault.Dead, Until: at(200)},
	} {
		var want, got []int64
		for _, e := range all {
			if !e.ReceivedAt.Before(l.Since) && (l.Until.IsZero() || e.ReceivedAt.Before(l.Until)) && slices.Contains([]int32{0, e.SourceID}, l.SourceID) &&
				slices.Contains([]vault.State{"", e.State}, l.State) && slices.Contains([]vault.Origin{"", e.Origin}, l.Origin) &&
				(l.Among == nil || slices.Contains(l.Among, e.ID)) {
				want = append(want, e.ID)
			}
		}
		l.Limit = 7
		for more := true; more; {
			var page []vault.Entry
			page, more, err = vault.List(t.Context(), f.q, l)
			f.must(err)
			for _, e := range page {
				got, l.BeforeID = append(got, e.ID), e.ID
			}
		}
		if !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%+v:\ngot  %v\nwant %v", l, got, want)
		}
	}
	// Of these four, 1990 and 4500 are waiting anyway.
	n, err := vault.Replay{Since: at(1990), Until: at(1991)}.Queue(t.Context(), f.q, start)
	if late, _ := vault.Describe(t.Context(), f.q, 4501); err != nil || n != 2 || late.State != vault.Pending {
		t.Errorf("queued %d, leaving %+v: %v", n, late, err)
	}
}
