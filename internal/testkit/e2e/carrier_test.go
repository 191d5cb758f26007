package e2e

import (
	"flag"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

var fullSize = flag.Bool("full", false, "run the carrier tests over a whole day and a whole week")

// The simulated practice opens on this Monday, in UTC, from 08:00 to 18:00 on weekdays.
var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// carrierSites has one site whose callers queue and one whose phones all ring.
var carrierSites = map[string]sim.Site{
	"north": {Line: "+12025550100", Queue: "North reception", Staff: []string{"North desk 1", "North desk 2", "North desk 3", "North desk 4", "North desk 5"}},
	"south": {
		Line: "+12025550101", Staff: []string{"South desk 1", "South desk 2", "South desk 3", "South desk 4"},
		Phones: []string{"+12025550111", "+12025550112", "+12025550113", "+12025550114"},
	},
}

// carrierKind is a provider's part in these tests.
type carrierKind struct {
	provider string
	// open returns a carrier that delivers to hookURL and will be served at apiURL, and a source's credentials for it.
	open func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials)
}

// world is Callvault, with its default settings, and a carrier on one simulated clock.
type world struct {
	*apptest.App
	t       *testing.T
	clock   *apptest.Clock
	carrier sim.Carrier
	source  source.Source
	sites   map[string]practice.Site
}

func openWorld(t *testing.T, kind carrierKind, start time.Time) *world {
	t.Helper()
	w := &world{t: t, clock: apptest.NewClock(start), sites: map[string]practice.Site{}}
	w.App = apptest.Start(t, w.clock.Use, func(c *app.Config) { c.ReconcileByHand, c.Workers = true, 1 })
	hours, err := practice.ParseHours("mon-fri 08:00-18:00")
	w.must(err)
	for _, slug := range []string{"north", "south"} {
		site := w.AddSite(slug, slug, append([]string{carrierSites[slug].Line}, carrierSites[slug].Phones...)...)
		site.Hours = hours
		w.Change(func(e *practice.Editor) error { return e.ChangeSite(t.Context(), site) })
		w.sites[slug] = site
	}

	api := httptest.NewUnstartedServer(nil)
	var credentials source.Credentials
	w.carrier, credentials = kind.open(w.clock.Now, w.Address+"/hooks/"+kind.provider+"/main", "http://"+api.Listener.Addr().String())
	api.Config.Handler = w.carrier
	api.Start()
	t.Cleanup(func() {
		w.Stop()
		api.Close()
	})
	w.source = w.AddSourceWith("main", kind.provider, credentials)
	w.Change(func(e *practice.Editor) error {
		return e.SetSourceSites(t.Context(), w.source.ID, []int32{w.sites["north"].ID, w.sites["south"].ID}, start)
	})
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// step lets the carrier and Callvault do all that is due, and then moves the clock on.
func (w *world) step(d time.Duration) {
	w.t.Helper()
	w.carrier.Deliver(w.t.Context())
	w.Settle()
	runTasks(w.t, w.App, w.clock)
	w.Settle()
	w.clock.Advance(d)
}

// runTasks starts the reconciler's tasks that are due, and returns when each has finished or waits for the clock.
func runTasks(t *testing.T, a *apptest.App, clock *apptest.Clock) {
	t.Helper()
	// A tick that is held up for this long may have given up on its duty, and started nothing.
	const dutyWait = 3 * time.Second
	apptest.Eventually(t, "a tick that is not held up", func() bool {
		began := time.Now()
		a.Reconciling.Tick(t.Context())
		return time.Since(began) < dutyWait
	})
	apptest.Eventually(t, "every task to finish or wait for the clock", func() bool { return a.Reconciling.Busy() == clock.Sleepers() })
}

// runUntil steps to a time. If watch is set, it sees the verdict after every step.
func (w *world) runUntil(end time.Time, step time.Duration, watch func(trust.Verdict)) {
	w.t.Helper()
	for w.clock.Now().Before(end) {
		w.step(step)
		if watch != nil {
			watch(soundVerdict(w.t, w.App))
		}
	}
}

// place makes up both sites' calls and gives them to the carrier.
func (w *world) place(from, to time.Time, demand sim.Demand) []sim.Call {
	var calls []sim.Call
	for _, slug := range []string{"north", "south"} {
		calls = append(calls, sim.NewDesk(carrierSites[slug], uint64(from.Unix())).Calls(from, to, demand)...)
	}
	slices.SortFunc(calls, func(a, b sim.Call) int { return a.Start.Compare(b.Start) })
	w.carrier.Place(calls...)
	return calls
}

func steady(perHour float64) sim.Demand { return func(time.Time) float64 { return perHour } }

// sweepByCommand does what "callvault reconcile" does, beside the running server.
func (w *world) sweepByCommand(from time.Time) reconcile.Sweep {
	w.t.Helper()
	var did reconcile.Sweep
	done := make(chan error, 1)
	go func() {
		var err error
		did, err = w.Reconciler().SweepNow(w.t.Context(), w.source, from)
		done <- err
	}()
	apptest.Eventually(w.t, "the command to finish", func() bool {
		if w.clock.Sleepers() > w.Reconciling.Busy() {
			w.clock.Advance(time.Second)
		}
		return len(done) > 0
	})
	w.must(<-done)
	return did
}

// checkAgainst compares our calls with the truth, and returns how many are unknown.
func (w *world) checkAgainst(truth []sim.Call) (unknown int) {
	w.t.Helper()
	ours := map[string]call.Call{}
	for _, c := range w.Calls() {
		ours[c.ProviderCallID] = c.Call
	}
	if held := len(w.Calls()); held != len(truth) {
		w.t.Errorf("%d calls are held, and %d were made", held, len(truth))
	}
	faults := 0
	for _, want := range truth {
		got, held := ours[want.ID]
		if got.Outcome == call.Unknown {
			unknown++
		}
		wrongOutcome := got.Outcome != want.Outcome && got.Outcome != call.Unknown
		if !held || !got.ExpiresAt.IsZero() || wrongOutcome || (got.Direction == call.Outbound) != want.Outbound || got.SiteID == call.Unassigned {
			if faults++; faults <= 5 {
				w.t.Errorf("the truth is %+v\nand we hold %+v", want, got)
			}
		}
	}
	if faults > 0 {
		w.t.Errorf("%d of %d calls are missing, still live or wrong", faults, len(truth))
	}
	return unknown
}

// runCarrierTests runs what every provider must pass.
func runCarrierTests(t *testing.T, kind carrierKind) {
	t.Helper()
	for name, test := range map[string]func(*testing.T, carrierKind){
		"ALossyDayEndsWhole":              testLossyDay,
		"ADeadFeedRaisesTheBanner":        testDeadFeed,
		"QuietSpellsNeverRaiseTheBanner":  testQuietWeek,
		"ANewSourceBackfillsAndCatchesUp": testBackfill,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

func testLossyDay(t *testing.T, kind carrierKind) {
	opens, length, perHour, step := monday.Add(8*time.Hour), 44*time.Minute, 30.0, 2*time.Minute
	if *fullSize {
		length, perHour, step = 10*time.Hour, 88, 30*time.Second
	}
	w := openWorld(t, kind, opens.Add(-time.Minute))
	truth := w.place(opens, opens.Add(length), steady(perHour))
	outage := opens.Add(length / 4)
	w.carrier.SetFaults(sim.Faults{Drop: 0.2, Repeat: 0.05, Delay: 3 * time.Second, Lost: func(_ sim.Call, due time.Time) bool {
		return !due.Before(outage) && due.Before(outage.Add(30*time.Minute))
	}})
	w.runUntil(opens.Add(length), step, nil)
	w.runUntil(opens.Add(length+45*time.Minute), 2*step, nil)
	unknown := w.checkAgainst(truth)

	// A command asks for more than the schedule does, so only its second sweep must find nothing.
	w.sweepByCommand(opens.Add(-time.Hour))
	calls := w.Calls()
	events, err := vault.Count(t.Context(), w.Pool)
	w.must(err)
	again := w.sweepByCommand(opens.Add(-time.Hour))
	eventsAfter, err := vault.Count(t.Context(), w.Pool)
	w.must(err)
	if diff := cmp.Diff(calls, w.Calls()); diff != "" || eventsAfter != events || again.Listed == 0 || again.Recovered+again.Corrected > 0 {
		t.Errorf("a second sweep did %+v, stored %d events and changed:\n%s", again, eventsAfter-events, diff)
	}
	if dead := w.Backlog().Dead; dead > 0 || w.carrier.Breaches() > 0 {
		t.Errorf("%d dead events, %d breaches of a rate limit", dead, w.carrier.Breaches())
	}
	t.Logf("%d calls, of which %d stay unknown; %d after a sweep by command", len(truth), unknown, w.checkAgainst(truth))
}

func testDeadFeed(t *testing.T, kind carrierKind) {
	opens := monday.Add(9 * time.Hour)
	dies := opens.Add(10 * time.Minute)
	w := openWorld(t, kind, opens.Add(-time.Minute))
	// Those that are over before the feed dies show how each line reports.
	before := slices.DeleteFunc(slices.Concat(
		sim.NewDesk(carrierSites["north"], 1).Calls(opens, dies, steady(60)), sim.NewDesk(carrierSites["south"], 1).Calls(opens, dies, steady(60)),
	), func(c sim.Call) bool { return c.End().Add(time.Minute).After(dies) })
	w.carrier.Place(before...)
	w.runUntil(dies, 15*time.Second, func(v trust.Verdict) {
		if v.AnyStale() {
			t.Fatalf("stale with a healthy feed: %+v", v.Reasons)
		}
	})

	w.carrier.SetFaults(sim.Faults{Drop: 1})
	lost := w.place(dies, dies.Add(6*time.Minute), steady(30))
	var firstDue, raised time.Time
	for _, c := range lost {
		if due := w.carrier.FirstReport(c); !c.Outbound && (firstDue.IsZero() || due.Before(firstDue)) {
			firstDue = due
		}
	}
	w.runUntil(dies.Add(6*time.Minute), 5*time.Second, func(v trust.Verdict) {
		if raised.IsZero() && slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.FeedGap }) {
			raised = v.At
		}
	})
	if raised.IsZero() || raised.Sub(firstDue) > 2*time.Minute {
		t.Fatalf("the first lost report was due at %v, and the banner rose at %v", firstDue, raised)
	}
	t.Logf("the banner rose %v after the first lost report", raised.Sub(firstDue))

	w.carrier.SetFaults(sim.Faults{})
	after := w.place(dies.Add(9*time.Minute), dies.Add(15*time.Minute), steady(60))
	w.runUntil(dies.Add(16*time.Minute), 30*time.Second, nil)
	w.runUntil(dies.Add(40*time.Minute), 3*time.Minute, nil)
	if v := soundVerdict(t, w.App); v.AnyStale() {
		t.Errorf("still stale after the feed came back: %+v", v.Reasons)
	}
	w.checkAgainst(slices.Concat(before, lost, after))
}

func testQuietWeek(t *testing.T, kind carrierKind) {
	start, end, step := monday.Add(11*time.Hour+45*time.Minute), monday.Add(13*time.Hour+45*time.Minute), 2*time.Minute
	if *fullSize {
		start, end, step = monday, monday.AddDate(0, 0, 7), 30*time.Second
	}
	w := openWorld(t, kind, start)
	usual := sim.PracticeWeek(120, time.UTC)
	calls := w.place(start.Add(time.Minute), end, func(at time.Time) float64 {
		// Nobody rings for an hour and a half each lunchtime, which is longer than silence allows.
		if minute := at.Hour()*60 + at.Minute(); minute >= 12*60 && minute < 13*60+30 {
			return 0
		}
		return usual(at)
	})
	w.carrier.SetFaults(sim.Faults{Repeat: 0.05, Delay: 3 * time.Second})
	w.runUntil(end, step, func(v trust.Verdict) {
		if v.AnyStale() {
			t.Fatalf("stale at %v: %+v", v.At, v.Reasons)
		}
	})
	if breaches := w.carrier.Breaches(); breaches > 0 {
		t.Errorf("%d breaches of a rate limit", breaches)
	}
	t.Logf("%d calls in %v and no banner", len(calls), end.Sub(start))
}

func testBackfill(t *testing.T, kind carrierKind) {
	start := monday.Add(9 * time.Hour)
	w := openWorld(t, kind, start)
	w.carrier.SetFaults(sim.Faults{Drop: 1})
	var truth []sim.Call
	for _, daysAgo := range []int{2, 25} {
		from := start.AddDate(0, 0, -daysAgo)
		truth = append(truth, w.place(from, from.Add(10*time.Minute), steady(30))...)
	}
	w.runUntil(start.Add(10*time.Minute), 15*time.Second, nil)
	w.checkAgainst(truth)

	// Three days pass with nothing running.
	truth = append(truth, w.place(start.Add(time.Hour), start.Add(70*time.Minute), steady(30))...)
	w.clock.Advance(72 * time.Hour)
	w.runUntil(w.clock.Now().Add(5*time.Minute), 15*time.Second, nil)
	w.checkAgainst(truth)
	for _, c := range w.Calls() {
		if !c.Recovered || !c.Settled {
			t.Fatalf("not marked as recovered and settled: %+v", c)
		}
	}
}
