package importer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/simulated"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/vault/vaultdb"
)

func (c *clinic) finish() {
	c.t.Helper()
	if err := c.FinishImports(c.t.Context()); err != nil {
		c.t.Fatal(err)
	}
}

func (c *clinic) undo(i importer.Import) {
	c.t.Helper()
	if err := c.Importer().Undo(c.t.Context(), i.ID, "a test"); err != nil {
		c.t.Fatal(err)
	}
	c.finish()
}

func (c *clinic) exec(sql string) {
	c.t.Helper()
	if _, err := c.Pool.Exec(c.t.Context(), sql); err != nil {
		c.t.Fatal(err)
	}
}

func TestAShortNameWithCapitalsImports(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.AddSite("EastEnd", "Docks")
	c.AddSite("North", "Upper north")
	c.load("site,started_at,outcome\nEastEnd,2026-03-02T09:00:00Z,missed\neastend,2026-03-02T09:01:00Z,missed\n"+
		"North,2026-03-02T09:02:00Z,missed\nnorth,2026-03-02T09:03:00Z,missed\n,2026-03-02T09:04:00Z,missed\n", importer.Options{Site: "EastEnd"})
	c.wantCalls("2026",
		"2026-03-02 09:00:00 EastEnd inbound > missed -/-/-", "2026-03-02 09:01:00 EastEnd inbound > missed -/-/-",
		"2026-03-02 09:02:00 North inbound > missed -/-/-", "2026-03-02 09:03:00 north inbound > missed -/-/-",
		"2026-03-02 09:04:00 EastEnd inbound > missed -/-/-")
	if _, err := c.check("site,started_at,outcome\nNORTH,2026-03-02T09:00:00Z,missed\n", newYork); err == nil || !strings.Contains(err.Error(), "two sites") {
		t.Errorf("a name that could be either site gave %v", err)
	}
}

func TestADifferentCallWithAHeldIDIsAdded(t *testing.T) {
	t.Parallel()
	const header = "provider_call_id,site,started_at,from,outcome\n"
	const monday = "7,north,2026-03-02T09:00:00Z,+13125550141,missed\n"
	const others = "7,north,2026-03-03T09:00:00Z,+13125550141,missed\n" + // another day
		"7,north,2026-03-02T09:00:00Z,+13125550142,missed\n" + // another caller
		"7,north,2026-03-02T09:00:00Z,+13125550143,missed\n" + // and a third in that second
		"7,south,2026-03-02T11:00:00Z,,missed\n"
	c := openClinic(t, func(c *app.Config) { c.Workers = 0 })
	// The first file is not yet written when the second comes.
	file, err := c.check(header+monday, newYork)
	if err != nil {
		t.Fatal(err)
	}
	first, err := c.Importer().Store(t.Context(), file, "a file", "a test")
	if err != nil {
		t.Fatal(err)
	}
	done := c.load(header+others+"7,north,2026-03-02T09:00:00Z,+13125550142,missed\n", newYork)
	if done.Added != 4 || done.ReusedIDs != 4 || done.Repeated != 1 || len(c.Calls()) != 5 {
		t.Errorf("%d calls after %+v", len(c.Calls()), done.Summary)
	}
	c.undo(first)
	if again := c.load(header+others, newYork); again.Held != 4 || len(c.Calls()) != 4 {
		t.Errorf("with the id free again, %d calls after %+v", len(c.Calls()), again.Summary)
	}
	if again := c.load(header+others+monday, newYork); again.Added != 1 || len(c.Calls()) != 5 {
		t.Errorf("%d calls after %+v", len(c.Calls()), again.Summary)
	}

	live := openClinic(t)
	live.ring("CA1", noon.Add(-time.Hour), nil)
	if done := live.load(header+"CA1,north,2026-03-10T11:00:30Z,+13125550141,missed\nCA1,north,2026-03-10T11:00:00Z,+13125550142,missed\n", newYork); done.Held != 1 || done.Added != 1 {
		t.Errorf("beside a provider's call: %+v", done.Summary)
	}
}

func TestUndoKeepsWhatAnotherFileBrought(t *testing.T) {
	t.Parallel()
	const header = "provider_call_id,site,started_at,outcome\n"
	const only1, both, only2 = "a,north,2026-03-02 09:00,missed\n", "b,north,2026-03-03 09:00,missed\n,north,2026-03-04 09:00,missed\n", "d,north,2026-03-05 09:00,missed\n"
	c, utc := openClinic(t), importer.Options{Zone: "UTC"}
	for _, firstGoesFirst := range []bool{true, false} {
		one, two := c.load(header+only1+both, utc), c.load(header+both+only2, utc)
		own := "2026-03-05"
		if !firstGoesFirst {
			one, two, own = two, one, "2026-03-02"
		}
		c.undo(one)
		c.undo(one)
		c.wantCalls(own, own+" 09:00:00 north inbound > missed -/-/-")
		left := len(c.Calls())
		c.undo(two)
		if events, err := vaultdb.New(c.Pool).EventCount(t.Context()); left != 3 || len(c.Calls()) != 0 || events != 0 {
			t.Fatalf("%d calls after one undo, and %d calls and %d events after both: %v", left, len(c.Calls()), events, err)
		}
	}

	t.Run("AsThatFileToldIt", func(t *testing.T) {
		const file = "provider_call_id,to,started_at,outcome\nb,+12025550190,2026-03-03T09:00:00Z,missed\n,+12025550190,2026-03-04T09:00:00Z,missed\n"
		wrong := c.load(file, importer.Options{Site: "south"})
		if corrected := c.load(file, importer.Options{Site: "north"}); corrected.Held != 2 {
			t.Errorf("%+v", corrected.Summary)
		}
		for _, site := range []string{"south", "north"} {
			c.wantCalls("2026", "2026-03-03 09:00:00 "+site+" inbound >+12025550190 missed -/-/-", "2026-03-04 09:00:00 "+site+" inbound >+12025550190 missed -/-/-")
			c.undo(wrong)
		}
	})
}

func TestRowsWithoutIDsCountOnceWhicheverCameFirst(t *testing.T) {
	t.Parallel()
	// The provider tells of the first, of one of the two that are equal, and of the one on the edge of a period.
	const file = "site,started_at,from,outcome\nnorth,2026-03-10T09:00:00Z,+13125550141,answered\n" +
		"north,2026-03-10T10:00:00Z,,abandoned\nnorth,2026-03-10T10:00:00Z,,abandoned\n" +
		"north,2026-03-10T07:59:30Z,+13125550141,answered\nnorth,2026-03-10T11:00:00Z,+13125550143,missed\n"
	ringAll := func(c *clinic) {
		c.ring("CA1", noon.Add(-3*time.Hour+40*time.Second), nil)
		c.ring("CA2", noon.Add(-2*time.Hour+10*time.Second), func(s *sim.Call) { s.Patient, s.Outcome, s.Talk = "", call.Abandoned, 0 })
		c.ring("CA3", noon.Add(-4*time.Hour+5*time.Second), nil)
		c.finish()
	}
	want := []string{
		"2026-03-10 08:00:05 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
		"2026-03-10 09:00:40 north inbound +13125550141>+12025550100 answered 20/60/85 Desk 1",
		"2026-03-10 10:00:00 north inbound > abandoned -/-/-",
		"2026-03-10 10:00:10 north inbound >+12025550100 abandoned 20/0/25",
		"2026-03-10 11:00:00 north inbound +13125550143> missed -/-/-",
	}
	for _, fileFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("fileFirst=", fileFirst), func(t *testing.T) {
			t.Parallel()
			c := openClinic(t)
			if fileFirst {
				c.load(file, newYork)
				ringAll(c)
			} else {
				ringAll(c)
				if done := c.load(file, newYork); done.Covered != 3 || done.Added != 2 {
					t.Errorf("%+v", done.Summary)
				}
			}
			c.wantCalls("2026", want...)
			c.Requeue()
			c.finish()
			c.wantCalls("2026", want...)

			// Once nothing else tells of them, they come back.
			if _, err := simulated.Remove(t.Context(), c.Pool, 0); err != nil {
				t.Fatal(err)
			}
			c.finish()
			c.wantCalls("2026",
				"2026-03-10 07:59:30 north inbound +13125550141> answered -/-/-", "2026-03-10 09:00:00 north inbound +13125550141> answered -/-/-",
				want[2], want[2], want[4])
		})
	}
}

func TestImpossibleRowsAreRefusedByLineAndCause(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const good = "started_at,answered_at,ended_at,wait_s,talk_s,total_s,outcome\n" +
		"2026-03-02 09:00,2026-03-02 09:00,2026-03-02 09:01,21,90,110,answered\n" // as a log in whole minutes has it
	opts := importer.Options{Zone: "UTC", Site: "north", Now: noon}
	if _, err := c.check(good, opts); err != nil {
		t.Error(err)
	}
	for cells, cause := range map[string]string{
		"2062-03-02 09:00,,,,,":                                 "2 March 2062 09:00 UTC is in the future",
		"2026-03-10 15:00,,,,,":                                 "in the future",
		"2026-03-10 11:00,,2026-03-10 19:00,,,":                 "in the future",
		"2026-03-02 09:00,,,,90000,":                            "25 hours",
		"2026-03-02 09:00,,2026-03-05 09:00,,,":                 "72 hours",
		"2026-03-02 09:00,,,50,,30":                             "total_s, the whole call, is 30 s",
		"2026-03-02 09:00,,,200,200,210":                        "come to 400 s",
		"2026-03-02 09:00,,2026-03-02 09:01,,600,":              "only 60 s after",
		"2026-03-02 09:00,2026-03-02 08:50,,,,":                 "answered_at is before",
		"2026-03-02 09:00,2026-03-02 09:10,2026-03-02 09:05,,,": "answered_at is after",
		"2026-03-02 09:00,,,-5,,":                               "not the length of a call",
	} {
		if _, err := c.check(good+cells+",answered\n", opts); err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", cells, err, cause)
		}
	}
}

func TestImportedCallsMoveWithTheirNumber(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	east := c.AddSite("east", "Eastfield")
	c.load("site,to,started_at,outcome\nnorth,"+northLine+",2026-03-02T09:00:00Z,missed\nnorth,"+northLine+",2026-03-04T09:00:00Z,missed\n"+
		"south,"+northLine+",2026-03-05T09:00:00Z,missed\nnorth,,2026-03-06T09:00:00Z,missed\n", newYork)
	moveAndWant := func(to int32, since time.Time, want string) {
		t.Helper()
		c.Change(func(e *practice.Editor) error {
			return e.Map(t.Context(), to, call.Place{Kind: call.PlaceNumber, Value: northLine}, &since)
		})
		directory, err := c.Directory(t.Context())
		if err := errors.Join(err, c.FinishImports(t.Context())); err != nil {
			t.Fatal(err)
		}
		for _, when := range []string{"after the move", "after a replay"} {
			got := ""
			for _, r := range c.Calls() {
				got = directory.Site(r.SiteID).Slug + " " + got
			}
			if strings.TrimSpace(got) != want {
				t.Errorf("%s from %s: %q, want %q", when, since, got, want)
			}
			c.Requeue()
		}
	}
	// A row that names a site which never had the number stays there, and so does one with no number.
	moveAndWant(east.ID, noon, "north north south north")
	moveAndWant(east.ID, time.Date(2026, time.March, 3, 0, 0, 0, 0, time.UTC), "north east south north")
	moveAndWant(east.ID, time.Time{}, "east east south north")

	// A file that comes after the move says for itself where its calls belong.
	c.exec("UPDATE mapping_moves SET imported_by = imported_by - interval '1 second'; UPDATE imports SET started_at = started_at - interval '1 second'")
	c.exec("UPDATE settings SET revision = revision + 1") // The running workers would otherwise keep the moves that they have read.
	c.load("site,to,started_at,outcome\nnorth,"+northLine+",2026-03-07T09:00:00Z,missed\n", newYork)
	c.wantCalls("2026-03-07", "2026-03-07 09:00:00 north inbound >+12025550100 missed -/-/-")
}

func TestAFileSpansTheDaysThatItKeepsAfterAnUndo(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const file = "site,started_at,outcome\nnorth,2026-03-02T09:00:00Z,missed\nnorth,2026-03-05T09:00:00Z,missed\n"
	first := c.load(file, newYork)
	c.load(file+"north,2026-03-06T09:00:00Z,missed\n", newYork)
	c.undo(first)
	if spans, err := insightdb.New(c.Pool).CoverageFiles(t.Context()); len(spans) != 1 || spans[0].FirstDay != "2026-03-02" || spans[0].LastDay != "2026-03-06" {
		t.Errorf("the files span %+v: %v", spans, err)
	}
}
