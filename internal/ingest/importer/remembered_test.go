package importer_test

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"callvault/internal/ingest/importer"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
)

// confirming is the flags for a file of north's in UTC.
func confirming(columns, words string) importer.Options {
	return importer.Options{Columns: strings.Split(columns, ","), Words: strings.Split(words, ","), Zone: "UTC", Site: "north"}
}

func TestALayoutWithNoHeaderIsOnlyProposedAgain(t *testing.T) {
	t.Parallel()
	c, master := openClinic(t), fixture(t, "asterisk/master.csv")
	lines := csv.NewReader(strings.NewReader(master))
	lines.LazyQuotes = true
	cells, err := lines.Read()
	if err != nil {
		t.Fatal(err)
	}
	for _, width := range []int{3, len(cells)} {
		c.load("2026-02-02 09:00,20,Answered"+strings.Repeat(",x", width-3)+"\n", confirming("started_at=Column 1,wait_s=Column 2,outcome=Column 3", "Answered=answered"))
	}
	if done := c.load(master, c.remembering(inNewYork)); done.Added != 2 || done.Layout != nil {
		t.Errorf("the Master.csv gave %+v", done)
	}
	const next = "2026-02-03 09:00,300,Answered\n"
	q := c.question(next, importer.Options{Site: "north"})
	wantIn(t, q.Error(), "has no header", "--column 'wait_s=Column 2'", "--word Answered=answered")
	wantIn(t, c.question(next, importer.Options{Site: "north", Words: []string{"Answered=answered"}}).Summary(), "has no header")
	c.load(next, c.remembering(confirming("started_at=Column 1,talk_s=Column 2,outcome=Column 3", "Answered=answered")))
	c.wantCalls("2026-02-03", "2026-02-03 09:00:00 north inbound > answered -/300/-")
}

func TestARememberedZoneIsNotUsedForASiteInAnother(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.Change(func(e *practice.Editor) error {
		zone, err := time.LoadLocation("America/Los_Angeles")
		if err != nil {
			return err
		}
		hours, err := practice.ParseHours("always")
		if err != nil {
			return err
		}
		_, err = e.AddSite(t.Context(), practice.Site{Slug: "west", Name: "West", Zone: zone, Hours: hours, TargetS: 20, ShortS: 5, CreatedAt: noon})
		return err
	})
	c.load("When,How\n2026-02-02 09:00,Y\n", confirming("started_at=When,outcome=How", "Y=answered"))
	const next = "When,How\n2026-02-03 09:00,Y\n"
	wantIn(t, c.question(next, importer.Options{}).Summary(), "which time zone", "which site")
	q := c.question(next, importer.Options{Site: "west"})
	wantIn(t, q.Error(), "which time zone", "--tz America/Los_Angeles")
	c.load(next, c.remembering(importer.Options{Site: "south"}))
	c.load(next, c.remembering(importer.Options{Site: "west", Zone: q.Proposal().Zone}))
	c.wantCalls("2026-02-03", "2026-02-03 09:00:00 south inbound > answered -/-/-", "2026-02-03 17:00:00 west inbound > answered -/-/-")
}

func TestALayoutWithCallvaultsHeadersDoesNotMakeOldCallsNew(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const header = "started_at,site,from,outcome,agent,answered_at,ended_at,talk_s\n"
	const old = header + `2026-02-02T09:00:07Z,north,+13125550141,abandoned,Ann,,,0
2026-02-02T09:00:07Z,north,+13125550141,missed,Bo,,,0
2026-02-02T09:10:00Z,north,+13125550142,answered,Bo,2026-02-02T09:10:10Z,2026-02-02T09:11:00Z,
`
	const odd = "2026-02-03T09:00:00Z,north,+13125550143,Lost,,,,\n"
	c.load(old, importer.Options{})
	c.load(header+odd, importer.Options{Words: []string{"Lost=abandoned"}})
	if done := c.load(old, c.remembering(importer.Options{})); done.Held != 3 || done.Format != calllog.Callvault {
		t.Errorf("the old file gave %+v", done)
	}
	if done := c.load(old+odd, c.remembering(importer.Options{})); done.Held != 4 || done.Format == calllog.Callvault {
		t.Errorf("the old rows with another word gave %+v", done)
	}

	// What somebody has said against Callvault's own reading stands.
	const missed = header + "2026-02-04T09:00:00Z,north,,missed,,,,\n"
	c.load(missed, importer.Options{Words: []string{"missed=abandoned"}})
	if done := c.load(missed, c.remembering(importer.Options{})); done.Held != 1 {
		t.Errorf("a word with another meaning gave %+v", done)
	}
}

func TestARememberedLayoutHoldsNoNumber(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const file = "When,Calls of 312_555_0141\n2026-02-02 09:00,To 312 – 555 – 0141\n"
	opts := confirming("started_at=When,outcome=Calls of 312_555_0141", "To 312 – 555 – 0141=missed")
	checked, err := c.check(file, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer checked.Close()
	if _, err := c.Importer().Store(t.Context(), checked, "3125550141.csv", "a test"); err != nil {
		t.Fatal(err)
	}
	var stored string
	err = c.Pool.QueryRow(t.Context(), "SELECT (to_jsonb(l) - 'header_hash')::text FROM import_layouts l").Scan(&stored)
	if err != nil || strings.Contains(stored, "555") {
		t.Errorf("stored %s, %v", stored, err)
	}
	if name := c.remembering(opts).Remembered[0].FileName; name != "3125550141.csv" {
		t.Errorf("the layout is listed as %q", name)
	}
}
