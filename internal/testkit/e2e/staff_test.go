package e2e

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/replay"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/insight/staffing"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/genericsim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// seenState is what a test compares of a person.
type seenState struct {
	State staff.State
	Since time.Time
}

func truthOf(changes []sim.StaffChange) map[string]seenState {
	truth := map[string]seenState{}
	for _, c := range changes {
		truth[c.Person] = seenState{c.State, c.At}
	}
	return truth
}

func staffReader(a *apptest.App) *staffing.Reader {
	return staffing.NewReader(a.Pool, a.Pages.Practice.Current, a.Config.Now)
}

func staffAt(t *testing.T, r *staffing.Reader, site practice.Site) map[string]seenState {
	t.Helper()
	sites, err := r.Sites(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]seenState{}
	for _, p := range sites[site.ID].People {
		seen[p.Name] = seenState{p.State, p.Since}
	}
	return seen
}

func mapQueue(t *testing.T, a *apptest.App, site practice.Site, queue string) {
	a.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), site.ID, call.Place{Kind: call.PlaceQueue, Value: queue}, nil)
	})
}

func sendShuffled(t *testing.T, a *apptest.App, reporter sim.StaffReporter, changes []sim.StaffChange, after func()) {
	t.Helper()
	var hooks []sim.Webhook
	for _, c := range changes {
		hooks = append(hooks, reporter.StaffWebhooks(c)...)
	}
	rng := rand.New(rand.NewPCG(7, 7))
	for range len(hooks) / 4 {
		hooks = append(hooks, hooks[rng.IntN(len(hooks))])
	}
	rng.Shuffle(len(hooks), func(i, j int) { hooks[i], hooks[j] = hooks[j], hooks[i] })
	for i, hook := range hooks {
		if err := sim.Send(t.Context(), reporter, hook); err != nil {
			t.Fatal(err)
		}
		if i%25 == 0 {
			after()
		}
	}
	a.Settle()
}

// checkLasts replays and prunes everything, neither of which may change a state.
func checkLasts(t *testing.T, a *apptest.App, reader *staffing.Reader, site practice.Site, truth map[string]seenState) {
	t.Helper()
	ctx := t.Context()
	check := func(when string, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		a.Settle()
		for _, r := range []*staffing.Reader{reader, staffReader(a)} {
			if diff := cmp.Diff(truth, staffAt(t, r, site)); diff != "" {
				t.Fatalf("%s:\n%s", when, diff)
			}
		}
	}
	replayAll := func(r *replay.Runner) error {
		run, err := r.Start(ctx, vault.Replay{}, false, "a test")
		if err == nil {
			_, err = r.Finish(ctx, run, func(replay.Run) {})
		}
		return err
	}
	check("as delivered", nil)
	check("after a replay", a.WithReplays(replayAll))
	check("after pruning", vault.Prune(ctx, a.Pool, a.Config.Now().AddDate(1, 0, 0), func() (bool, error) { return true, nil }))
	check("after a replay of pruned events", a.WithReplays(replayAll))
}

var staffKinds = map[string]staffKind{
	"twilio":              twilioStaff(twiliosim.Workforce{}),
	"twilioContrary":      twilioStaff(twiliosim.Workforce{OwnActivities: true, CallsChangeActivity: true, NoActivityNames: true}),
	"ringcentral":         ringCentralStaff(ringcentralsim.Options{}),
	"ringcentralContrary": ringCentralStaff(contraryRingCentral),
}

type staffKind struct {
	carrierKind
	reporter func(hookURL string) sim.StaffReporter
}

func twilioStaff(workforce twiliosim.Workforce) staffKind {
	return staffKind{twilioKind(twiliosim.Options{Workforce: workforce}), func(hookURL string) sim.StaffReporter {
		return twiliosim.Account{URL: hookURL, Token: "the auth token", Workforce: workforce}
	}}
}

func ringCentralStaff(o ringcentralsim.Options) staffKind {
	return staffKind{ringCentralKind(o), func(hookURL string) sim.StaffReporter {
		account := o.Account
		account.URL, account.Token = hookURL, "the verification token"
		return account
	}}
}

func TestStaffStatesShuffledAndRepeatedEndAsTheTruth(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	ends := opens.Add(15 * time.Minute)
	changes := sim.Shift(carrierSites["north"], opens, ends, 13)
	for name, kind := range staffKinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openWorld(t, kind.carrierKind, ends.Add(time.Minute))
			mapQueue(t, w.App, w.sites["north"], "North reception")
			reader := staffReader(w.App)
			sendShuffled(t, w.App, kind.reporter(w.source.HookURL(w.Address)), changes, func() { staffAt(t, reader, w.sites["north"]) })
			// The snapshot adds only names, queues and what the practice's activities mean.
			w.carrier.SetFaults(sim.Faults{Drop: 1})
			w.carrier.(sim.StaffCarrier).PlaceStaff(changes...)
			w.runUntil(ends.Add(time.Minute+time.Second), time.Second, nil)
			soundVerdict(t, w.App) // which loads the directory that was just read
			checkLasts(t, w.App, reader, w.sites["north"], truthOf(changes))
		})
	}
	t.Run("generic", func(t *testing.T) {
		t.Parallel()
		// A script signs with the time of day.
		now := time.Now().Truncate(time.Second)
		a, changes := apptest.Start(t, apptest.NewClock(now).Use), sim.Shift(carrierSites["north"], now.Add(-15*time.Minute), now, 13)
		north, script := addScript(t, a)
		reader := staffReader(a)
		sendShuffled(t, a, script, changes, func() { staffAt(t, reader, north) })
		checkLasts(t, a, reader, north, truthOf(changes))
	})
}

func addScript(t *testing.T, a *apptest.App) (north practice.Site, script genericsim.Script) {
	north = a.AddSite("north", "Northside", carrierSites["north"].Line)
	mapQueue(t, a, north, "North reception")
	return north, genericsim.Script{Key: []byte("twenty-four bytes of key"), URL: a.AddSource("pbx", "generic", "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5")}
}

func (w *world) count(table string) (n int) {
	w.t.Helper()
	w.must(w.Pool.QueryRow(w.t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func TestStaffSnapshotMendsLostStatesAndIsStoredOnlyWhenChanged(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	changes := sim.Shift(carrierSites["north"], opens, opens.Add(6*time.Minute), 5)
	// A snapshot cannot tell a ring from a call at every provider, so none is left ringing.
	for _, last := range slices.Clone(changes) {
		if truth := truthOf(changes)[last.Person]; truth.State == staff.Ringing {
			changes = append(changes, sim.StaffChange{Person: last.Person, Site: last.Site, At: truth.Since.Add(time.Second), Was: staff.Ringing, State: staff.Talking})
		}
	}
	for name, kind := range staffKinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openWorld(t, kind.carrierKind, opens)
			mapQueue(t, w.App, w.sites["north"], "North reception")
			w.carrier.SetFaults(sim.Faults{Drop: 0.4, Repeat: 0.2, Delay: 20 * time.Second})
			w.carrier.(sim.StaffCarrier).PlaceStaff(changes...)
			w.runUntil(opens.Add(12*time.Minute), time.Minute, nil)
			soundVerdict(t, w.App)
			stateOnly := cmp.Comparer(func(a, b seenState) bool { return a.State == b.State })
			if diff := cmp.Diff(truthOf(changes), staffAt(t, staffReader(w.App), w.sites["north"]), stateOnly); diff != "" {
				t.Error(diff)
			}
			events := w.count("events")
			w.runUntil(opens.Add(17*time.Minute), time.Minute, nil)
			if more := w.count("events") - events; more > 0 || w.carrier.Breaches() > 0 {
				t.Errorf("with nothing new, %d events were stored; %d requests went over a limit", more, w.carrier.Breaches())
			}
		})
	}
}

func TestStaffWithoutRingCentralsScopeLeaveCallsAlone(t *testing.T) {
	t.Parallel()
	for name, refusesWhole := range map[string]bool{"disabled": false, "refused": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opens, north := monday.Add(9*time.Hour), carrierSites["north"]
			w := openWorld(t, ringCentralKind(ringcentralsim.Options{NoPresence: true, RefusesWholeSubscription: refusesWhole}), opens)
			carrier, reader := w.carrier.(*ringcentralsim.Carrier), staffReader(w.App)
			change := sim.StaffChange{Person: north.Staff[0], Site: north, At: opens, State: staff.Free}
			carrier.PlaceStaff(change)
			carrier.Place(sim.Call{ID: "s-1", Line: north.Line, Queue: north.Queue, Start: opens.Add(time.Minute), Wait: time.Minute, Outcome: call.Abandoned})
			status := func() reconcile.Status {
				all, err := reconcile.ReadStatus(t.Context(), w.Pool, w.clock.Now())
				w.must(err)
				return all[w.source.ID]
			}
			w.runUntil(opens.Add(3*time.Minute), time.Minute, nil)
			subscribed := carrier.Subscriptions()
			if got := w.callsByID()["s-1"]; got.Outcome != call.Abandoned || got.Recovered {
				t.Errorf("the call did not come by webhook: %+v", got)
			}
			if s := status(); !s.Subscription.Active || s.Subscription.Error != "" || !strings.Contains(s.StaffError, "give the app the ReadPresence") {
				t.Errorf("the admin is told %q, of %+v", s.StaffError, s.Subscription)
			}
			if seen := staffAt(t, reader, w.sites["north"]); len(seen) > 0 {
				t.Errorf("without the scope we know %v", seen)
			}

			carrier.GrantPresence()
			w.runUntil(opens.Add(9*time.Minute), time.Minute, nil)
			change.At, change.Was, change.State = w.clock.Now(), staff.Free, staff.Away
			carrier.PlaceStaff(change)
			carrier.Deliver(t.Context())
			w.Settle()
			if diff := cmp.Diff(truthOf([]sim.StaffChange{change}), staffAt(t, reader, w.sites["north"])); diff != "" || status().StaffError != "" {
				t.Errorf("with the scope, the admin is told %q\n%s", status().StaffError, diff)
			}
			if now := carrier.Subscriptions(); len(now) != 1 || now[0].ID != subscribed[0].ID {
				t.Errorf("the subscription %v became %v", subscribed, now)
			}
		})
	}
}

func TestStaffHistoryIsBoundedAndRepeatsKeepTheTimer(t *testing.T) {
	t.Parallel()
	start := time.Now().Truncate(time.Second)
	clock := apptest.NewClock(start)
	a := apptest.Start(t, clock.Use)
	north, script := addScript(t, a)
	say := func(person string, at time.Time, state staff.State) sim.StaffChange {
		return sim.StaffChange{Person: person, Site: carrierSites["north"], At: at, State: state}
	}
	sendShuffled(t, a, script, []sim.StaffChange{say("Left", start, staff.Offline), say("Jo", start.Add(-time.Hour), staff.Free), say("Jo", start, staff.Away)}, func() {})

	clock.Advance(time.Hour)
	var repeats []sim.StaffChange
	for minute := range 40 {
		repeats = append(repeats, say("Jo", start.Add(time.Duration(20+minute)*time.Minute), staff.Away))
	}
	sendShuffled(t, a, script, repeats, func() {})
	w := world{App: a, t: t}
	before := w.count("staff_facts")
	w.must(staffstore.Prune(t.Context(), a.Pool, start.Add(time.Minute)))
	// Each event is a state and a queue, and signing out is a third fact. Those of the leaver go, and Jo's first.
	if gone := before - w.count("staff_facts"); gone != 5 {
		t.Errorf("%d facts were pruned", gone)
	}
	if diff := cmp.Diff(map[string]seenState{"Jo": {staff.Away, start}}, staffAt(t, staffReader(a), north)); diff != "" {
		t.Error(diff)
	}
}
