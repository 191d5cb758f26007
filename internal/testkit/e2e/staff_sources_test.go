package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/insight/staffing"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/genericsim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/testkit/apptest"
)

// twoScripts is a site whose staff two sources tell of.
func twoScripts(t *testing.T, a *apptest.App) (north practice.Site, first, second genericsim.Script) {
	north, first = addScript(t, a)
	return north, first, genericsim.Script{Key: first.Key, URL: a.AddSource("other", "generic", "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5")}
}

func tellStaff(t *testing.T, a *apptest.App, script genericsim.Script, agent, name string, state staff.State) {
	t.Helper()
	body := fmt.Appendf(nil, `{"event":"staff","agent":%q,"name":%q,"state":%q,"queue":"North reception","at":%q}`, agent, name, state, time.Now().Format(time.RFC3339Nano))
	if err := sim.Send(t.Context(), script, sim.Webhook{Body: func() []byte { return body }}); err != nil {
		t.Fatal(err)
	}
	a.Settle()
	soundVerdict(t, a)
}

func TestStaffOfASilentOrRemovedSourceAreNotShown(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t)
	w := world{App: a, t: t}
	north, live, dead := twoScripts(t, a)
	tellStaff(t, a, dead, "Frozen", "", staff.Free)
	tellStaff(t, a, dead, "Frozen out", "", staff.Offline)
	tellStaff(t, a, live, "Forgot", "", staff.Free)
	tellStaff(t, a, live, "Home", "", staff.Offline)
	between := time.Now()
	tellStaff(t, a, live, "Here", "", staff.Free)
	expect := func(at time.Time, want ...string) {
		t.Helper()
		reader := staffing.NewReader(a.Pool, a.Pages.Practice.Current, func() time.Time { return at })
		if got := slices.Sorted(maps.Keys(staffAt(t, reader, north))); !slices.Equal(got, want) {
			t.Errorf("the board has %q, want %q", got, want)
		}
	}
	expect(between.Add(staff.LongestShift-time.Hour), "Forgot", "Frozen", "Frozen out", "Here", "Home")
	expect(between.Add(staff.LongestShift), "Here", "Home")
	expect(between.Add(staff.LongestShift + time.Hour))
	_, err := a.Pool.Exec(t.Context(), "UPDATE sources SET removed_at = now() WHERE name = 'other'")
	w.must(err)
	expect(time.Now(), "Forgot", "Here", "Home")
}

func TestStaffWhomTwoSourcesNameDifferentlyHaveNeitherName(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t)
	w := world{App: a, t: t}
	_, first, second := twoScripts(t, a)
	expect := func(want string) (revision int64) {
		t.Helper()
		directory, err := a.Directory(t.Context())
		if w.must(err); directory.Names(practice.StaffNames).Listed("101") != want {
			t.Errorf("101 is %q, want the name %q", directory.StaffName("101"), want)
		}
		return directory.Revision
	}
	tellStaff(t, a, first, "101", "Jo Ng", staff.Free)
	expect("Jo Ng")
	tellStaff(t, a, second, "101", "Al Roy", staff.Free)
	before := expect("")
	tellStaff(t, a, first, "101", "Jo Ng", staff.Away)
	expect("")
	tellStaff(t, a, second, "101", "Al Roy", staff.Away)
	if after := expect(""); after != before {
		t.Errorf("repeated names raised the revision from %d to %d", before, after)
	}
	tellStaff(t, a, second, "101", "Jo Ng", staff.Free)
	expect("Jo Ng")
}

func TestStaffAreNotCountedUntilTheirSourceHasListedThem(t *testing.T) {
	t.Parallel()
	opens, north := monday.Add(9*time.Hour), carrierSites["north"]
	options := ringcentralsim.Options{NoPresence: true}
	options.PresenceHooksNeedNoScope = true
	w := openWorld(t, ringCentralKind(options), opens)
	mapQueue(t, w.App, w.sites["north"], "North reception")
	w.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), w.sites["north"].ID, call.Place{Kind: call.PlaceExtension, Value: ringcentralsim.StaffID(north.Staff[1])}, nil)
	})
	carrier := w.carrier.(*ringcentralsim.Carrier)
	carrier.SetFaults(sim.Faults{Drop: 1})
	carrier.PlaceStaff(sim.StaffChange{Person: north.Staff[0], Site: north, At: opens, State: staff.Free})
	w.runUntil(opens.Add(time.Minute), time.Minute, nil)
	carrier.SetFaults(sim.Faults{})
	carrier.PlaceStaff(sim.StaffChange{Person: north.Staff[1], Site: north, At: opens.Add(2 * time.Minute), State: staff.Offline})
	w.runUntil(opens.Add(3*time.Minute), time.Minute, nil)
	read := func(at time.Time) (staffing.Site, reconcile.Status) {
		sites, err := staffing.NewReader(w.Pool, w.Pages.Practice.Current, func() time.Time { return at }).Sites(t.Context())
		w.must(err)
		all, err := reconcile.ReadStatus(t.Context(), w.Pool, at)
		w.must(err)
		return sites[w.sites["north"].ID], all[w.source.ID]
	}
	site, status := read(w.clock.Now())
	if w.count("staff_facts") == 0 || site.Counted() || site.Mismatch(time.Minute, w.clock.Now()) != staffing.NoMismatch {
		t.Errorf("%d facts from webhooks alone make %+v", w.count("staff_facts"), site)
	}
	if !status.StaffUnlisted || !strings.Contains(status.StaffError, "ReadPresence") {
		t.Errorf("the admin is told %+v", status)
	}

	carrier.GrantPresence()
	w.runUntil(opens.Add(12*time.Minute), time.Minute, nil)
	// By then only the snapshots that changed nothing are within a shift.
	if site, status = read(opens.Add(staff.LongestShift + 9*time.Minute)); !site.Counted() || site.Count(staff.Free) != 1 || status.StaffUnlisted {
		t.Errorf("after a snapshot the site is %+v, and the admin is told %+v", site, status)
	}
}
