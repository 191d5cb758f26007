package app_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/ingest/importer"
	"callvault/internal/insight/report"
	"callvault/internal/platform/duty"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func (c *clinic) unpruned() (n int) {
	c.t.Helper()
	c.must(c.Pool.QueryRow(c.t.Context(), "SELECT count(*) FROM events WHERE head <> '' OR body <> ''").Scan(&n))
	return n
}

func TestPruningSparesUnfinishedEventsAndKeepsTheCalls(t *testing.T) {
	c := newClinic(t, withoutWorkers)
	ctx := t.Context()
	old := answered("CA1", morning.Add(-time.Hour), 20*time.Second)
	c.play(old)
	c.post("Unreadable=1")
	for range vault.MaxAttempts {
		c.workOff()
		c.clock.Advance(time.Minute)
	}
	// More than one batch takes.
	_, err := c.Pool.Exec(ctx, `INSERT INTO events (source_id, event_key, origin, received_at, deliveries, head, body)
		SELECT 1, n::text, 'webhook', $1, 1, 'POST /', 'FaxSid=1' FROM generate_series(1, 1200) n`, morning)
	c.must(err)
	c.clock.Advance(2 * 24 * time.Hour)
	c.post("FaxSid=young")
	c.workOff()
	_, err = vault.Hold(ctx, c.Pool, []vault.Event{{Delivery: vault.Delivery{Method: "POST", Body: []byte("FaxSid=2")}, SourceID: 1, Origin: vault.Webhook, ReceivedAt: morning}})
	c.must(err)
	all, calls := c.unpruned(), c.Calls()
	always := func() (bool, error) { return true, nil }

	if r, _, err := vault.ReadRetention(ctx, c.Pool); err != nil || r != vault.UsualRetention {
		t.Fatalf("a new database keeps events %v: %v", r, err)
	}
	c.must(vault.Prune(ctx, c.Pool, morning.AddDate(0, 0, 400), always))
	c.must(vault.Prune(ctx, c.Pool, morning.AddDate(9, 0, 0), func() (bool, error) { return false, nil }))
	c.must(vault.SetRetention(ctx, c.Pool, vault.Forever))
	c.must(vault.Prune(ctx, c.Pool, morning.AddDate(9, 0, 0), always))
	if left := c.unpruned(); left != all || vault.SetRetention(ctx, c.Pool, 30) == nil {
		t.Fatalf("%d of %d events are left before any was due, or 30 days were taken", left, all)
	}

	c.clock.Set(morning.AddDate(0, 0, 32))
	c.must(vault.SetRetention(ctx, c.Pool, vault.LeastRetention))
	apptest.Eventually(t, "the server to prune", func() bool { return c.unpruned() <= 3 })
	if backlog := c.Backlog(); c.unpruned() != 3 || backlog.Dead != 1 || backlog.Depth != 1 {
		t.Errorf("%d events are left, want the dead, the pending and the young one; the backlog is %+v", c.unpruned(), backlog)
	}

	if ours, _, err := duty.NewHolder().Take(ctx, c.Pool, "prune", c.clock.Now(), time.Minute); ours || err != nil {
		t.Errorf("another instance could have pruned too: %v", err)
	}

	c.play(old)
	c.workOff()
	c.Requeue()
	count, err := vault.Count(ctx, c.Pool)
	if diff := cmp.Diff(calls, c.Calls()); diff != "" || len(calls) != 1 || err != nil || count != int64(all) || c.unpruned() > 3 {
		t.Errorf("after late repeats and a replay, %d events became %d (%v), and the calls changed:\n%s", all, count, err, diff)
	}
	if done := c.erase(patient); done.Calls != 1 || done.Events != 0 {
		t.Errorf("erasing a caller whose events were pruned did %+v", done)
	}
	c.wantNoTrace("after the erasure", apptest.AnySpelling(patient))
}

func TestPrunedCallsMoveWithTheirNumberAndGoWithTheirImport(t *testing.T) {
	c := newClinic(t)
	ctx := t.Context()
	hooked := answered("CA1", morning.Add(-time.Hour), time.Second)
	hooked.Line = southLine
	c.play(hooked)
	directory, err := c.Directory(ctx)
	c.must(err)
	file, err := importer.Check(strings.NewReader("started_at,from,to,outcome\n2020-02-16T09:00:00Z,"+patient+","+southLine+",answered\n"), importer.Options{}, directory)
	c.must(err)
	importIt := func() importer.Import {
		stored, err := c.Importer().Store(ctx, file, "log.csv", "a test")
		c.must(errors.Join(err, c.FinishImports(ctx)))
		return stored
	}
	first := importIt()
	c.Settle()
	c.must(vault.Prune(ctx, c.Pool, morning.AddDate(2, 0, 0), func() (bool, error) { return true, nil }))
	if left := c.unpruned(); left != 0 {
		t.Fatalf("%d events are left", left)
	}
	alias := c.erase(patient).Alias
	south := c.AddSite("south", "Southside", southLine)
	expect := func(when string, want int) {
		t.Helper()
		calls := c.Calls()
		if len(calls) != want || slices.ContainsFunc(calls, func(r report.Record) bool { return r.SiteID != south.ID || r.From != alias }) {
			t.Errorf("%s, the calls are %+v", when, calls)
		}
	}
	expect("once their number is mapped", 2)
	second := importIt()
	expect("after the same file again", 2)
	c.must(errors.Join(c.Importer().Undo(ctx, first.ID, "a test"), c.FinishImports(ctx)))
	expect("after one import is undone", 2)
	c.must(errors.Join(c.Importer().Undo(ctx, second.ID, "a test"), c.FinishImports(ctx)))
	expect("after both are", 1)
	importIt()
	expect("after a new import", 2)
}
