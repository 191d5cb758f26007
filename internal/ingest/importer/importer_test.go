package importer_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/app"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/source"
	"callvault/internal/practice/practicedb"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

var newYork = importer.Options{Zone: "America/New_York"}

func TestEachFormatImportsOnce(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	for name, want := range map[string][4]int{ // calls, added, live, not calls
		"callvault": {3, 3, 0, 0}, "ringcentral": {7, 6, 1, 1}, "twilio": {4, 3, 1, 1},
	} {
		done := c.load(sample(t, name), newYork)
		if got := [4]int{done.Calls, done.Added, done.Live, done.NotCalls}; got != want || string(done.Format) != name {
			t.Errorf("%s read as %s: %v, want %v", name, done.Format, got, want)
		}
		// Naming a site this time must not make rows without an id new.
		if again := c.load(sample(t, name), importer.Options{Zone: newYork.Zone, Site: "Northside"}); again.Added != 0 || again.Held != done.Added {
			t.Errorf("%s again: %+v", name, again.Summary)
		}
	}
	wantAll := func() {
		t.Helper()
		c.wantCalls("2026",
			"2026-02-16 14:00:00 north inbound +13125550171>+12025550100 answered 20/1290/1315 Désk 1",
			"2026-02-17 18:05:10 south inbound >+12025550110 abandoned 75/0/80",
			"2026-02-18 22:45:30 south inbound +442079460123>+12025550110 voicemail 30/0/64",
			"2026-03-02 13:15:00 north inbound +13125550151>+12025550100 answered -/165/190 Desk 1",
			"2026-03-02 13:20:00 north inbound >+12025550100 missed -/0/30",
			"2026-03-02 13:20:00 north inbound >+12025550100 missed -/0/30",
			"2026-03-02 17:05:00 south inbound +13125550152>+12025550110 voicemail -/0/62",
			"2026-03-02 18:30:00 north inbound +13125550153>+12025550100 unknown -/-/9",
			"2026-03-03 14:00:00 north outbound +12025550100>+13125550152 answered -/-/60 Desk 1",
			"2026-03-04 14:00:00 north inbound +13125550161>+12025550100 answered 14/60/79 +12025550101",
			"2026-03-04 15:00:00 south inbound >+12025550110 unknown -/-/20",
			"2026-03-04 16:00:00 north inbound +13125550162>+12025550100 missed 30/0/40",
		)
	}
	wantAll()

	t.Run("ReplayGivesTheSameCalls", func(t *testing.T) {
		id, err := source.IDOf(t.Context(), c.Pool, imported.Name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Pool.Exec(t.Context(), "TRUNCATE calls"); err != nil {
			t.Fatal(err)
		}
		if _, err := (vault.Replay{SourceID: id}).Queue(t.Context(), c.Pool, noon); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		wantAll()
	})

	t.Run("AFileIsNoFeed", func(t *testing.T) {
		feeds, err := practicedb.New(c.Pool).FeedList(t.Context())
		sources, _ := c.Sources.List(t.Context(), c.Pool)
		if err != nil || len(feeds) != 0 || len(sources) != 0 {
			t.Errorf("feeds %v, sources %v, %v", feeds, sources, err)
		}
		if status, _ := c.request(http.MethodPost, "/hooks/import/import", "", "{}"); status != http.StatusNotFound {
			t.Errorf("a webhook for the import source got %d", status)
		}
	})

	t.Run("TheQueuesOrderNeverServesToFindAnEvent", func(t *testing.T) {
		tx, err := c.Pool.Begin(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = tx.Rollback(t.Context()) }()
		// With no other way left, the planner would take that index if it could.
		if _, err := tx.Exec(t.Context(), "ALTER TABLE pending DROP CONSTRAINT pending_pkey; SET LOCAL enable_seqscan = off"); err != nil {
			t.Fatal(err)
		}
		for where, want := range map[string]bool{"event_id = 1": false, "lane = 1": true} {
			var plan string
			err := tx.QueryRow(t.Context(), "EXPLAIN (FORMAT JSON) SELECT * FROM pending WHERE "+where).Scan(&plan)
			if err != nil || strings.Contains(plan, "pending_order") != want {
				t.Errorf("%s: %v: %s", where, err, plan)
			}
		}
	})

	t.Run("OtherSpellingsAreTheSameCalls", func(t *testing.T) {
		var zipped bytes.Buffer
		z := gzip.NewWriter(&zipped)
		_, _ = z.Write([]byte(strings.NewReplacer(`","`, `";"`, "Mon 03/02/2026", "Mon 2026-03-02", "Tue 03/03/2026", "3 Mar 2026", "(312) ", "312-").Replace(sample(t, "ringcentral"))))
		_ = z.Close()
		for _, text := range []string{
			zipped.String(),
			"February\r\n\r\nStarted At;From;To;OUTCOME;Wait (s);Talk (s);Total (s)\r\n;;;\r\n18.02.2026 17:45:30;442079460123;(202) 555-0110;Voicemail;0:30;0;64,0\r\n",
			"Call Sid,Parent Call Sid,Start Time,Duration,Status,Direction,From,To\nCA103,,10:00:00 EST 2026-03-04,20,Completed,Incoming,Anonymous,+12025550110\n",
		} {
			if done := c.load(text, newYork); done.Added != 0 || done.Held == 0 {
				t.Errorf("%s: %+v", done.Format, done.Summary)
			}
		}
	})

	t.Run("RefusalsNameTheLineAndTheCure", func(t *testing.T) {
		const good = "site,started_at,outcome,from\nnorth,2026-01-05T09:00:00Z,missed,\n"
		for _, bad := range []struct {
			text string
			opts importer.Options
			want []string
		}{
			{good + "north,2026-01-05 09:00,missed,", importer.Options{}, []string{"line 3", "--tz"}},
			{good + "north,03/04/2026 09:00,missed,", newYork, []string{"line 3", "--date-order"}},
			{good + "west,2026-01-05T09:00:00Z,missed,", newYork, []string{"line 3", `"west"`, "site add"}},
			{good + "+13125550199,2026-01-05T09:00:00Z,missed,", newYork, []string{"line 3", "no site"}},
			{good + ",2026-01-05T09:00:00Z,missed,", newYork, []string{"line 3", "--site"}},
			{good + "north,1926-01-05T09:00:00Z,missed,", newYork, []string{"line 3", "1926"}},
			{"provider_call_id,site,started_at,outcome\n1.23457E+15,north,2026-01-05T09:00:00Z,missed", newYork, []string{"line 2", "rounded"}},
			{"", newYork, []string{"empty"}},
			{good, importer.Options{Site: "west"}, []string{"--site", `"west"`}},
			{good, importer.Options{Zone: "Mars"}, []string{"--tz"}},
			{good, importer.Options{Region: "USA"}, []string{"--region"}},
			{good, importer.Options{DateOrder: "ymd"}, []string{"--date-order"}},
			{sample(t, "ringcentral"), importer.Options{}, []string{"line 2", "--tz"}},
			{"Type,Phone Number,Date,Time,Action,Action Result,Duration\n", newYork, []string{"line 1", "Detailed"}},
			{strings.Replace(sample(t, "ringcentral"), `"Voice"`, `""`, 1), newYork, []string{"line 2", "leg"}},
			{strings.Replace(sample(t, "twilio"), "ParentCallSid", "Other", 1), newYork, []string{"line 2", "ParentCallSid"}},
			{strings.Replace(sample(t, "twilio"), "no-answer", "lost", 1), newYork, []string{"line 6", `"lost"`}},
			{"started_at,outcome\n" + strings.Repeat("x\n", calllog.MaxRows+1), newYork, []string{"split it"}},
		} {
			_, err := c.check(bad.text, bad.opts)
			for _, words := range bad.want {
				if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "5550199") {
					t.Errorf("%.120q: got %v, want %q", bad.text, err, words)
				}
			}
		}
	})
}

func TestImportsNeverDoubleOrDegradeAProvidersCalls(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const header = "provider_call_id,site,started_at,outcome\n"
	sid := "CA" + strings.Repeat("1", 32)
	c.ring(sid, noon.Add(-time.Hour), nil)
	before := c.Calls()

	done := c.load(header+sid+",south,2026-03-10T08:00:00Z,missed\n,north,2026-03-10T11:00:00Z,missed\n", newYork)
	if diff := cmp.Diff(before, c.Calls()); diff != "" || done.Held != 1 || done.Covered != 1 || !strings.Contains(done.Notes()[0], "Northside, 2026-03-10") {
		t.Errorf("%+v %q (-before +after):\n%s", done.Summary, done.Notes(), diff)
	}

	// The other site, the day before, and a row with an id are not in doubt.
	done = c.load(header+",south,2026-03-10T09:00:00Z,missed\n,north,2026-03-09T23:59:59Z,missed\n"+
		"CA2,north,2026-03-10T10:00:00Z,unknown\nCA2,north,2026-03-10T10:00:00Z,missed\n", newYork)
	if done.Added != 3 || done.Repeated != 1 {
		t.Errorf("%+v", done.Summary)
	}
	// Webhooks that come after the row make the same call, and a better one.
	c.ring("CA2", noon.Add(-2*time.Hour), nil)
	c.wantCalls("2026-03-10",
		"2026-03-10 09:00:00 south inbound > missed -/-/-",
		"2026-03-10 10:00:00 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
		"2026-03-10 11:00:00 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
	)

	// Undoing takes out only what the file alone told, and lets it go in again.
	if err := errors.Join(c.Importer().Undo(t.Context(), done.ID, "a test"), c.FinishImports(t.Context())); err != nil {
		t.Fatal(err)
	}
	c.wantCalls("2026",
		"2026-03-10 10:00:00 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
		"2026-03-10 11:00:00 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
	)
	again := c.load(header+",south,2026-03-10T09:00:00Z,missed\n", newYork)
	if err := errors.Join(c.Importer().Undo(t.Context(), done.ID, "a test"), c.FinishImports(t.Context())); err != nil || again.Added != 1 || len(c.Calls()) != 3 {
		t.Errorf("%d added again, and %d calls after undoing the first import twice: %v", again.Added, len(c.Calls()), err)
	}
}

func TestTwoImportsAtOnceAddEachCallOnce(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(c *app.Config) { c.Workers = 0 })
	file, err := c.check(sample(t, "ringcentral"), newYork)
	if err != nil {
		t.Fatal(err)
	}
	var results [2]importer.Import
	var both sync.WaitGroup
	for i := range results {
		both.Go(func() {
			var err error
			if results[i], err = c.Importer().Store(t.Context(), file, "a file", "a test"); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	waiting := func() (n int) {
		recent, err := importer.Recent(t.Context(), c.Pool)
		if err != nil || len(recent) != 2 {
			t.Fatalf("%d imports, %v", len(recent), err)
		}
		return recent[0].Waiting + recent[1].Waiting
	}
	if added := results[0].Added + results[1].Added; added != 6 || waiting() != 6 || c.Backlog().LiveDepth != 0 {
		t.Errorf("%d added, %d waiting, backlog %+v", added, waiting(), c.Backlog())
	}
	if err := c.FinishImports(t.Context()); err != nil || waiting() != 0 || len(c.Calls()) != 6 {
		t.Errorf("%d waiting, %d calls, %v", waiting(), len(c.Calls()), err)
	}
}
