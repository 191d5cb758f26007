package app_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// patient makes every call that answered scripts.
const patient = "+12025550143"

func withoutWorkers(c *app.Config) { c.Workers = 0 }

// erase moves the clock on either side, so that what came before and after can be told apart.
func (c *clinic) erase(typed string) privacy.Entry {
	c.t.Helper()
	c.clock.Advance(time.Second)
	caller, err := privacy.Find(c.t.Context(), c.Pool, typed)
	c.must(err)
	done, err := c.Eraser().Erase(c.t.Context(), caller, "a test")
	c.must(err)
	c.clock.Advance(time.Second)
	return done
}

func (c *clinic) wantNoTrace(when string, of ...*regexp.Regexp) {
	c.t.Helper()
	for _, trace := range of {
		if found := c.Traces(trace); len(found) > 0 {
			c.t.Errorf("%s, %d rows match %s, such as %s", when, len(found), trace, found[0])
		}
	}
}

// workOff does the live lane's work on an instance without workers.
func (c *clinic) workOff() {
	c.t.Helper()
	for worked := true; worked; {
		var err error
		worked, err = c.Workers().Step(c.t.Context(), vault.Live)
		c.must(err)
	}
}

func TestErasingReachesDeadPendingAndSpooledEvents(t *testing.T) {
	c := newClinic(t, withoutWorkers)
	const named = "From=%2B12025550143&CallerName=QUINCE+ADA&To=%2B12025550100"
	c.post(named + "&Unreadable=1")
	for range vault.MaxAttempts {
		c.workOff()
		c.clock.Advance(time.Minute)
	}
	c.post(named + "&CallSid=CApending&CallStatus=ringing&CallbackSource=call-progress-events")
	spooled := vault.Event{
		Delivery: vault.Delivery{Method: http.MethodGet, URL: "http://callvault.test/hooks/twilio/main?CallSid=CAspooled&CallStatus=ringing&" + named},
		SourceID: 1, Origin: vault.Webhook, ReceivedAt: c.clock.Now(),
	}
	if backlog := c.Backlog(); backlog.Dead != 1 || backlog.Depth != 1 {
		t.Fatalf("the backlog is %+v", backlog)
	}
	number, name := apptest.AnySpelling(patient), regexp.MustCompile("QUINCE")

	done := c.erase("202.555.0143")
	if done.Events != 2 {
		t.Errorf("it changed %d events, want 2", done.Events)
	}
	c.wantNoTrace("before any worker ran", number, name)

	// As another instance would have left it, after an outage.
	spool := vault.NewSpool(t.TempDir(), 1<<20)
	c.must(spool.Append(spooled))
	c.must(spool.Drain(func(events []vault.Event) error {
		_, err := vault.Hold(t.Context(), c.Pool, events)
		return err
	}, nil))
	c.post(named + "&CallSid=CApending&CallStatus=ringing&CallbackSource=call-progress-events")
	c.post(named + "&CallSid=CApending&CallStatus=completed&CallbackSource=call-progress-events")
	c.post(named + "&Unreadable=2")
	c.workOff()
	c.wantNoTrace("after the spool, a repeat and late events", number, name)
	if calls := c.Calls(); len(calls) != 2 || calls[0].From != done.Alias || calls[1].From != done.Alias {
		t.Errorf("the calls are %+v", calls)
	}
	for _, entry := range c.events() {
		e, err := vault.Get(t.Context(), c.Pool, entry.ID)
		c.must(err)
		if e.Header.Get("Callvault-Erased") == "" || e.Header.Get("X-Twilio-Signature") != "" {
			t.Errorf("event %d has the headers %v", e.ID, e.Header)
		}
	}

	// An event that we do not read is left alone too, when it is about a new call.
	const transcript = named + "&CallSid=CAnewcall1&TranscriptionSid=TR1"
	c.post(named + "&CallSid=CAnewcall1&CallStatus=ringing&CallbackSource=call-progress-events")
	c.post(transcript)
	c.workOff()
	e, err := vault.Get(t.Context(), c.Pool, c.events()[0].ID)
	if from := c.Calls()[0].From; err != nil || from != patient || string(e.Body) != transcript {
		t.Errorf("a new call is from %q and has the event %q: %v", from, e.Body, err)
	}
	if again := c.erase(patient); again.Calls != 1 || again.Events != 2 || again.Alias == done.Alias {
		t.Errorf("erasing the new call too did %+v", again)
	}
	c.wantNoTrace("after the second erasure", number, name)
}

func TestErasingTakesCallBacksAndNotesAndKeepsTheTotals(t *testing.T) {
	c := newClinic(t)
	ctx, sites := t.Context(), []practice.Site{c.north}
	first, second, other := answered("CA1", morning.Add(-time.Hour), time.Minute), answered("CA2", morning.Add(time.Minute), time.Minute), answered("CA3", morning.Add(-time.Hour), time.Minute)
	first.Outcome, first.Talk, second.Outcome, second.Talk, other.Outcome, other.Talk = call.Abandoned, 0, call.Abandoned, 0, call.Abandoned, 0
	other.Patient = "+12025550144"
	c.play(first, other)
	c.Settle()
	desk, staff := callback.NewService(c.Pool, c.clock.Now), callback.Actor{Name: "desk@example.org", Scope: practice.Scope{All: true}}
	acted := func(_ callback.Row, err error) { c.must(err) }
	acted(desk.Record(ctx, staff, call.ID("twilio", "CA1"), callback.Spoke, "Ada Quince wants her results"))
	acted(desk.Record(ctx, staff, call.ID("twilio", "CA3"), callback.Retry, "Try her sister on (202) 555–0143 after 2"))
	c.clock.Advance(time.Hour)
	c.play(second)
	c.Settle()
	c.AddUser("nurse@example.org", auth.Staff, c.north)
	acted(desk.HandOver(ctx, staff, call.ID("twilio", "CA2"), callback.Recipient{Person: "nurse@example.org"}, "Mrs Quince asked for you"))
	acted(desk.Record(ctx, staff, call.ID("twilio", "CA2"), callback.NoAnswer, "No reply from Mrs Quince"))
	totals := func() (*report.Analysis, int) {
		day := c.north.Day(morning)
		analysis, err := report.NewReader(c.Pool, func() time.Time { return morning.Add(2 * time.Hour) }).Analyse(ctx, report.Query{Range: report.Range{Sites: sites, From: day, To: day}})
		c.must(err)
		cases, err := desk.Cases(ctx, sites, day, day)
		delays := callback.Summarize(cases)
		c.must(err)
		return analysis, delays.Owed + 10*delays.Closed
	}
	figures, cases := totals()

	if done := c.erase("tel:+1-202-555-0143"); done.Calls != 2 || done.Notes != 4 {
		t.Errorf("it did %+v", done)
	}
	c.wantNoTrace("after the erasure", apptest.AnySpelling(patient), regexp.MustCompile("Quince"))
	figuresAfter, casesAfter := totals()
	if diff := cmp.Diff(figures.Figures, figuresAfter.Figures, cmp.AllowUnexported(report.Figures{})); diff != "" || figures.Callers != 2 || figuresAfter.Callers != 2 || cases != 13 || casesAfter != cases {
		t.Errorf("%d callers became %d, and call-backs %d became %d:\n%s", figures.Callers, figuresAfter.Callers, cases, casesAfter, diff)
	}
	list, err := desk.Open(ctx, sites)
	c.must(err)
	if len(list) != 1 || list[0].Number != other.Patient || !regexp.MustCompile(`^Try her sister on erased:\w+ after 2$`).MatchString(list[0].Notes[0].Text) {
		t.Errorf("the open call-backs are %+v", list)
	}
	if _, err := desk.Record(ctx, staff, call.ID("twilio", "CA2"), callback.Spoke, "Ada again"); !errors.Is(err, callback.ErrNoCase) {
		t.Errorf("a note about the erased caller: %v", err)
	}
}

func TestAnErasureHoldsThroughImports(t *testing.T) {
	c := newClinic(t)
	c.clock.Set(morning.AddDate(0, 1, 0))
	ctx := t.Context()
	importAll := func() (ids []int64) {
		directory, err := c.Directory(ctx)
		c.must(err)
		for _, name := range []string{"ingest/importer/testdata/callvault.csv", "provider/ringcentral/testdata/ringcentral.csv", "provider/twilio/testdata/twilio.csv"} {
			text, err := os.ReadFile(filepath.Join("..", name))
			c.must(err)
			// One caller is in every file, in its own spelling, and once in a row without an id.
			log := strings.NewReplacer("555-0151", "555-0161", "+13125550171", "312.555.0161", "+442079460123", "13125550161", ",south,", ",north,").Replace(string(text))
			file, err := importer.Check(strings.NewReader(log), importer.Options{Zone: "UTC"}, directory)
			c.must(err)
			stored, err := c.Importer().Store(ctx, file, "312-555-0161 "+name, "a test")
			c.must(err)
			ids = append(ids, stored.ID)
		}
		c.must(c.FinishImports(ctx))
		return ids
	}
	ids := importAll()
	calls := len(c.Calls())
	done := c.erase("1 312 555 0161")
	erased := c.Calls()
	if done.Calls < 4 || len(erased) != calls {
		t.Errorf("it did %+v, and %d calls became %d", done, calls, len(erased))
	}
	c.wantNoTrace("after the erasure", apptest.AnySpelling("+13125550161"), regexp.MustCompile("CHICAGO"))

	for _, undo := range []bool{false, true} {
		for _, id := range ids {
			if undo {
				c.must(c.Importer().Undo(ctx, id, "a test"))
			}
		}
		c.must(c.FinishImports(ctx))
		importAll()
		c.Requeue()
		// The name of a file that comes later is the admin's own doing.
		_, err := c.Pool.Exec(ctx, "UPDATE imports SET file_name = ''")
		c.must(err)
		c.wantNoTrace("after importing again", apptest.AnySpelling("+13125550161"))
		if diff := cmp.Diff(erased, c.Calls()); diff != "" {
			t.Errorf("importing again changed the calls:\n%s", diff)
		}
	}
}

func TestANumberIsFoundHoweverItIsTypedAndOursAreRefused(t *testing.T) {
	c := newClinic(t)
	abroad, unmapped := answered("CA2", morning, time.Second), answered("CA3", morning, time.Second)
	abroad.Patient, unmapped.Line = "+442079460123", southLine
	// A desk's SIP phone dials out through Twilio, which reports that as a call coming in.
	c.post("CallSid=CAdesk&CallStatus=completed&CallbackSource=call-progress-events&Direction=inbound&From=sip:%2B12025550100@x.example&To=sip:%2B13125550199@x.example")
	c.play(answered("CA1", morning, time.Second), abroad, unmapped)
	c.Settle()
	for typed, want := range map[string]string{
		"+1 (202) 555-0143": patient, "2025550143": patient, "1-202-555-0143 x12": patient, "\u202a+１ 202 555 0143\u202c": patient,
		"020 7946 0123": abroad.Patient, "+44 (0)20 7946 0123": abroad.Patient, "011 44 20 7946 0123": abroad.Patient,
		"312 555 0199": "+13125550199",
		"555-0143":     privacy.ErrNotANumber.Error(), "0143": privacy.ErrNotANumber.Error(), "": privacy.ErrNotANumber.Error(),
		"+1202555": privacy.ErrNotANumber.Error(), "anonymous": privacy.ErrNotANumber.Error(),
		"202 555 0100": privacy.ErrOurs.Error(), southLine: privacy.ErrOurs.Error(),
	} {
		caller, err := privacy.Find(t.Context(), c.Pool, typed)
		if err != nil {
			caller.Number = err.Error()
		}
		if caller.Number != want {
			t.Errorf("%q gives %q, want %q", typed, caller.Number, want)
		}
	}
}

func TestAnErasureThatWasCutOffIsFinishedByTheNext(t *testing.T) {
	c := newClinic(t)
	c.play(answered("CA1", morning.Add(-time.Hour), time.Second))
	c.Settle()
	caller, err := privacy.Find(t.Context(), c.Pool, patient)
	c.must(err)
	broken := c.Eraser()
	broken.Refold = func(context.Context) error { return errors.New("cut off") }
	if _, err := broken.Erase(t.Context(), caller, "a test"); err == nil || !strings.Contains(err.Error(), "erase the number again") {
		t.Fatalf("it said %v", err)
	}
	done := c.erase(patient)
	c.wantNoTrace("after the second run", apptest.AnySpelling(patient))
	erasures, err := privacy.List(t.Context(), c.Pool, c.Sources.Keyring)
	if err != nil || len(erasures) != 1 || !erasures[0].Finished || erasures[0].Locked || done.Calls != 1 {
		t.Errorf("the erasures are %+v: %v", erasures, err)
	}

	c.must(os.Remove(c.Sources.Keyring.Path()))
	if erasures, err = privacy.List(t.Context(), c.Pool, c.Sources.Keyring); err != nil || !erasures[0].Locked {
		t.Errorf("without the key the erasures are %+v: %v", erasures, err)
	}
	if _, err := c.Eraser().Erase(t.Context(), caller, "a test"); !errors.Is(err, privacy.ErrNoKey) {
		t.Errorf("erasing without the key: %v", err)
	}
}

func TestAnErasureCountsTheEventsThatTheServersOwnSearchReachedFirst(t *testing.T) {
	c := newClinic(t)
	c.play(answered("CA1", morning.Add(-time.Hour), time.Second))
	c.Settle()
	c.clock.Advance(time.Second)
	caller, err := privacy.Find(t.Context(), c.Pool, patient)
	c.must(err)
	overtaken := c.Eraser()
	overtaken.Begun = func(ctx context.Context) error { return c.Eraser().Finish(ctx, privacy.Outstanding{}) }
	done, err := overtaken.Erase(t.Context(), caller, "a test")
	if want := len(c.events()); err != nil || int(done.Events) != want {
		t.Errorf("it counted %d events, want %d: %v", done.Events, want, err)
	}
}

func TestWorkersDoNotAskAboutErasuresForEachBatch(t *testing.T) {
	c := newClinic(t, withoutWorkers)
	// The first call teaches its queue's name, which is a change of settings.
	for _, id := range []string{"CA0", "CA1"} {
		c.play(answered(id, morning, time.Second))
		c.workOff()
	}
	_, err := c.Pool.Exec(t.Context(), "ALTER TABLE erasures RENAME TO unreadable")
	c.must(err)
	c.play(answered("CA2", morning, time.Second))
	c.workOff()
	if calls := c.Calls(); len(calls) != 3 {
		t.Errorf("the calls are %+v", calls)
	}
}
