package importer_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
)

// remembering adds the layouts that are stored, as the page, the command and the API do.
func (c *clinic) remembering(opts importer.Options) importer.Options {
	c.t.Helper()
	var err error
	if opts.Remembered, err = layout.List(c.t.Context(), c.Pool); err != nil {
		c.t.Fatal(err)
	}
	return opts
}

// question returns what a file is stopped with.
func (c *clinic) question(text string, opts importer.Options) *layout.QuestionError {
	c.t.Helper()
	_, err := c.check(text, c.remembering(opts))
	q, ok := errors.AsType[*layout.QuestionError](err)
	if !ok {
		c.t.Fatalf("got %v, want a question", err)
	}
	return q
}

func accepting(p layout.Proposal) importer.Options {
	return importer.Options{Columns: p.Column, Words: p.Word, Zone: p.Zone, Site: p.Site, DateOrder: p.DateOrder}
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func TestAnUnknownLayoutIsAskedAboutOnce(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	content, err := os.ReadFile("testdata/other-layout.csv")
	if err != nil {
		t.Fatal(err)
	}
	file, north := string(content), importer.Options{Site: "north"}
	header, _, _ := strings.Cut(file, "\n")

	q := c.question(file, north)
	const want = "--column started_at=Date+Time --column 'outcome=Answered (Y/N)' --column 'wait_s=Speed of answer in seconds' --column talk_s=AvgTalkDuration " +
		"--column agent=Agent --column 'provider_call_id=Call Id' --word N=abandoned --word Y=answered --tz UTC --site north"
	if got := q.Proposal().Flags(); got != want {
		t.Fatalf("proposed %s", got)
	}
	wordless := accepting(q.Proposal())
	wordless.Words = []string{"Y=answered"}
	wantIn(t, c.question(file, wordless).Summary(), `does not say what "N" means`)

	first := c.load(file, accepting(q.Proposal()))
	c.wantCalls("2026-03-02", "2026-03-02 09:12:00 north inbound > answered 40/120/- Desk 1", "2026-03-02 10:30:00 north inbound > abandoned -/-/-")

	next := header + "\nB1,Desk 1,2026-03-03,08:00:00,y,5,00:01:00\n"
	wantIn(t, c.question(next, importer.Options{}).Summary(), "which site") // Every site's file has these headers.
	if done := c.load(next, c.remembering(north)); done.Added != 1 || !done.Layout.Remembered {
		t.Errorf("the next file gave %+v", done)
	}

	newWord := header + "\nC1,Desk 1,2026-03-04,08:00:00,Voicemail,5,\n"
	q = c.question(newWord, north)
	if got := q.Proposal().Flags(); got != "--word Voicemail=voicemail --tz UTC --site north" {
		t.Errorf("a new word is asked about with %s", got)
	}
	c.load(newWord, c.remembering(accepting(q.Proposal())))
	if done := c.load(file+strings.TrimPrefix(newWord, header), c.remembering(north)); done.Held != 3 {
		t.Errorf("the old words and the new gave %+v", done)
	}

	if err := c.Importer().Undo(t.Context(), first.ID, "a test"); err != nil {
		t.Fatal(err)
	}
	wantIn(t, c.question(next, north).Summary(), "was undone")
	wantIn(t, c.question(next, importer.Options{Site: "north", Words: []string{"Y=answered"}}).Summary(), "was undone")
	c.load(next, c.remembering(accepting(c.question(next, north).Proposal())))
	if err := c.Importer().Undo(t.Context(), first.ID, "a test"); err != nil { // Undoing twice does nothing.
		t.Fatal(err)
	}
	c.load(next, c.remembering(north))

	if err := layout.Forget(t.Context(), c.Pool, c.remembering(north).Remembered[0].ID); err != nil {
		t.Fatal(err)
	}
	wantIn(t, c.question(next, north).Summary(), "does not know")
}

func TestWhatIsProposedGivesTheRightCalls(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	for _, test := range []struct {
		name, day, file string
		want            []string
	}{
		{"a total that includes the wait, under a title", "2026-01-05", `Calls report
From:,2026-01-05

When;Caller;Status;Waiting time;Duration
2026-01-05 09:00;"Ann Lee <3125550141>";Handled;0:20;2m 5s
2026-01-05 09:10;Anonymous;Hung up;0:45;45s
Total;;;1:05;2m 50s
`, []string{"09:00:00 north inbound +13125550141> answered 20/105/125", "09:10:00 north inbound > abandoned 45/-/45"}},
		{"a duration that leaves the wait out, in minutes", "2026-01-06", `Start,Result,Queue time (ms),Duration (min)
2026-01-06 09:00,Connected,200000,1.5
`, []string{"09:00:00 north inbound > answered 200/90/-"}},
		{"calls in and out with one number, and a fax", "2026-01-13", `Type,Date,Phone,Line,Length
Incoming,13/01/2026 09:00,(312) 555-0141,202-555-0100,60
Outgoing,13/01/2026 09:05,(312) 555-0142,202-555-0100,30
Missed,13/01/2026 09:10,(312) 555-0143,202-555-0100,0
Incoming,13/01/2026 09:11,(312) 555-0143,202-555-0100,9
Incoming,13/01/2026 09:12,(312) 555-0143,202-555-0100,9
Fax,13/01/2026 09:15,(312) 555-0144,202-555-0100,20
`, []string{
			"09:00:00 north inbound +13125550141>+12025550100 answered -/60/-", "09:05:00 north outbound +12025550100>+13125550142 answered -/30/-",
			"09:10:00 north inbound +13125550143>+12025550100 missed -/-/-", "09:11:00 north inbound +13125550143>+12025550100 answered -/9/-",
			"09:12:00 north inbound +13125550143>+12025550100 answered -/9/-",
		}},
		{"no outcome column, and times of day that pass midnight", "2026-01-07", `Date,Start time,Queue start,Answer time,End time
2026-01-07,23:59:30,23:59:40,00:00:10,00:01:10
2026-01-07,10:00:00,10:00:05,,10:00:50
`, []string{"10:00:00 north inbound > abandoned 45/-/50", "23:59:30 north inbound > answered 30/60/100"}},
		{"two columns with one name", "2026-01-08", `Time,Time,Abandoned
2026-01-08,9:00 PM,No
2026-01-08,9:30 PM,Yes
`, []string{"21:00:00 north inbound > answered -/-/-", "21:30:00 north inbound > abandoned -/-/-"}},
		{"a row for each phone that rang", "2026-01-09", `Call ID,Start,Agent,Disposition,Talk time
k1,2026-01-09 09:00:00,Ann,No Answer,0
k2,2026-01-09 09:00:02,Ann,Busy,0
k1,2026-01-09 09:00:00,Bo,Answered,50
`, []string{"09:00:00 north inbound > answered -/50/- Bo", "09:00:02 north inbound > missed -/-/-"}},
		{"a voicemail that only its length shows", "2026-01-10", `Call Time,Call Status,Voicemail Duration
2026-01-10 09:00,Missed,31
2026-01-10 09:05,Missed,0
`, []string{"09:00:00 north inbound > voicemail -/-/-", "09:05:00 north inbound > missed -/-/-"}},
		{"a row for each phone, and no id", "2026-01-12", `Call Time,Caller ID,Agent,Result
2026-01-12 09:00:07,3125550141,Ann,Missed
2026-01-12 09:00:07,3125550141,Bo,Missed
2026-01-12 09:00:09,,Bo,Missed
`, []string{"09:00:07 north inbound +13125550141> missed -/-/-", "09:00:09 north inbound > missed -/-/-"}},
		{"dates that have lost their format, row numbers, and counts in the total", "2026-01-14", `Call ID,Date,Time,Talk
1,46036,09:00:00,0:01
2,46036,09:01:00,0:00:00
Totals,2,,0:01:00
`, []string{"09:00:00 north inbound > answered -/60/-", "09:01:00 north inbound > abandoned -/-/-"}},
		{"no header", "2026-01-11", "2026-01-11 09:00,+13125550141,served\n2026-01-11 09:05,+13125550142,abandon\n",
			[]string{"09:00:00 north inbound +13125550141> answered -/-/-", "09:05:00 north inbound +13125550142> abandoned -/-/-"}},
	} {
		t.Log(test.name)
		q := c.question(test.file, importer.Options{Site: "north"})
		if strings.Contains(q.Error(), "555") {
			t.Errorf("a number is quoted in %s", q)
		}
		c.load(test.file, accepting(q.Proposal()))
		for i := range test.want {
			test.want[i] = test.day + " " + test.want[i]
		}
		c.wantCalls(test.day, test.want...)
	}
}

func TestWhatALayoutLeavesOpenIsNeverGuessed(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const file = "Date,Time,Caller,Status,Note,Note\n03/02/2026,09:00,3125550141,Forwarded to 312-555-0199,rang 3125550141 twice,\n03/02/2026,09:05,3125550142,,,\n"
	q := c.question(file, importer.Options{})
	wantIn(t, q.Error(), "replace each ?", "--word '(empty)=?' --word 'Forwarded to [number]=?'", "--site '?' --date-order '?'")

	columns, words := []string{"started_at=Date+Time", "outcome=Status"}, []string{"Forwarded to [number]=unknown", "=missed"}
	good := func(change func(*importer.Options)) importer.Options {
		opts := importer.Options{Columns: columns, Words: words, Zone: "UTC", Site: "north", DateOrder: "dmy"}
		change(&opts)
		return opts
	}
	with := func(column string) importer.Options {
		return good(func(o *importer.Options) { o.Columns = append([]string{column}, columns...) })
	}
	for want, opts := range map[string]importer.Options{
		"say what":                          good(func(o *importer.Options) { o.Words = q.Proposal().Word }),
		"has the day or the month first":    good(func(o *importer.Options) { o.DateOrder = "" }),
		"which time zone":                   good(func(o *importer.Options) { o.Zone = "" }),
		"which site":                        good(func(o *importer.Options) { o.Site = "" }),
		"how each call ended":               good(func(o *importer.Options) { o.Columns = columns[:1] }),
		"a time of day and no date":         good(func(o *importer.Options) { o.Columns = []string{"started_at=Time", columns[1]} }),
		`what "[number]" means`:             good(func(o *importer.Options) { o.Columns = []string{columns[0], "outcome=Caller"} }),
		"FIELD=HEADER":                      with("colour=Status"),
		`no column "Note" for agent`:        with("agent=Note"),
		"wait_s takes one column":           with("wait_s=Date+Time"),
		`line 2: Note #1 "rang [number] tw`: with("wait_s=Note #1"),
	} {
		if _, err := c.check(file, opts); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "555") {
			t.Errorf("got %v, want %q and no number", err, want)
		}
	}
	c.load(file, good(func(*importer.Options) {}))
	c.wantCalls("2026-02", "2026-02-03 09:00:00 north inbound > unknown -/-/-", "2026-02-03 09:05:00 north inbound > missed -/-/-")

	// The remembered order of dates yields to a file that shows its own.
	for date, day := range map[string]string{"04/01/2026": "2026-01-04", "01/20/2026": "2026-01-20"} {
		c.load("Date,Time,Caller,Status,Note,Note\n"+date+",09:00,,,,\n", c.remembering(importer.Options{Site: "north"}))
		c.wantCalls(day, day+" 09:00:00 north inbound > missed -/-/-")
	}
}

func TestProposedFlagsComeThroughAShellUnchanged(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const file = "It's $HOME + `date`,\"Status=\"\"a\"\", *\x1b\u202e!\"\n2026-03-02 09:00,-answered; 'yes'\n2026-03-02 09:05,missed=$(true)\n"
	p := c.question(file, importer.Options{Site: "north"}).Proposal()
	shell := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+p.Flags())
	shell.Dir = t.TempDir()
	out, err := shell.Output()
	want := []string{
		"--column", "started_at=It's $HOME + `date`", "--column", `outcome=Status="a", * !`,
		"--word=-answered; 'yes'=answered", "--word", "missed=$(true)=missed", "--tz", "UTC", "--site", "north",
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(string(out)), "\n")); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if done := c.load(file, accepting(p)); done.Added != 2 {
		t.Errorf("got %+v", done)
	}
}
