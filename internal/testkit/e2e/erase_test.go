package e2e

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/privacy"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestAnErasureHoldsForEveryProvider(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]carrierKind{
		"twilio":      twilioKind(twiliosim.Options{}),
		"telnyx":      telnyxKind(telnyxsim.Options{}, ""),
		"ringcentral": ringCentralKind(contraryRingCentral),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testErasure(t, kind)
		})
	}
}

func testErasure(t *testing.T, kind carrierKind) {
	const number = "+13125550177"
	traces := apptest.AnySpelling(number)
	opens := monday.Add(9 * time.Hour)
	erasedAt := opens.Add(10 * time.Minute)
	w := openWorld(t, kind, opens.Add(-time.Minute))

	// Calls of every kind, with ids in the provider's form. Two in three become this caller's.
	var made []sim.Call
	for _, slug := range []string{"north", "south"} {
		made = append(made, sim.NewDesk(carrierSites[slug], 7).Calls(opens, opens.Add(10*time.Hour), steady(60))[:7]...)
	}
	for i := range made {
		if made[i].Start, made[i].Wait = opens.Add(time.Duration(i)*20*time.Second), min(made[i].Wait, 30*time.Second); i%3 != 2 {
			made[i].Patient = number
		}
		made[i].Talk = min(made[i].Talk, time.Minute)
	}
	made[1].Outbound, made[1].Queue, made[1].Menu, made[1].Outcome, made[1].Wait, made[1].Talk = true, "", 0, call.Answered, 5*time.Second, time.Minute
	// One is going on at the erasure, only a sweep tells of another, and a third comes afterwards.
	live, lost, fresh := &made[0], &made[3], &made[6]
	live.Start, lost.Start, fresh.Start = erasedAt.Add(-live.Menu-time.Second), erasedAt.Add(-2*time.Second), erasedAt.Add(30*time.Minute)
	w.carrier.Place(made...)
	w.carrier.SetFaults(sim.Faults{Repeat: 0.2, Lost: func(c sim.Call, _ time.Time) bool { return c.ID == lost.ID }})
	w.runUntil(erasedAt.Add(-time.Minute), 2*time.Minute, nil)
	w.clock.Set(erasedAt)
	w.carrier.Deliver(t.Context())
	w.Settle()
	_, err := w.Pool.Exec(t.Context(), "ANALYZE")
	w.must(err)
	if len(w.Traces(traces)) < len(made) {
		t.Fatal("the number was hardly stored, so finding none would prove nothing")
	}

	w.sweepByCommand(opens.Add(-time.Hour))
	w.must(vault.Scan(t.Context(), w.Pool, 0, math.MaxInt64, func(e vault.Event, provider string) error {
		providertest.CheckHarmless(t, w.Config.Providers[provider], e)
		return nil
	}))

	before := w.Calls()
	caller, err := privacy.Find(t.Context(), w.Pool, "(312) 555-0177")
	w.must(err)
	w.clock.Advance(time.Millisecond)
	done, err := w.Eraser().Erase(t.Context(), caller, "a test")
	w.must(err)
	if done.Calls == 0 || int64(done.Calls) != caller.Calls || done.Events < done.Calls {
		t.Errorf("of %d calls it erased %+v", caller.Calls, done)
	}
	wantNone := func(when string) {
		t.Helper()
		if found := w.Traces(traces); len(found) > 0 {
			t.Fatalf("%s, %d rows hold the number, such as %s", when, len(found), found[0])
		}
	}
	for i := range before {
		for _, address := range []*string{&before[i].From, &before[i].To} {
			if *address == number {
				*address = done.Alias
			}
		}
	}
	for _, when := range []string{"after the erasure", "after a replay"} {
		wantNone(when)
		if diff := cmp.Diff(before, w.Calls()); diff != "" {
			t.Errorf("%s, more than the number has changed:\n%s", when, diff)
		}
		w.Requeue()
	}

	w.runUntil(erasedAt.Add(20*time.Minute), 4*time.Minute, nil)
	w.sweepByCommand(opens.Add(-time.Hour))
	wantNone("after late events and sweeps")
	count := func(query string, args ...any) (n int) {
		w.must(w.Pool.QueryRow(t.Context(), query, args...).Scan(&n))
		return n
	}
	if n := count(`SELECT count(*) FROM events e JOIN facts f ON f.event_id = e.id JOIN calls c ON c.id = f.call_id
		WHERE $1 IN (c.from_number, c.to_number) AND e.event_key LIKE '%sha256:%'`, done.Alias); n > 0 {
		t.Errorf("%d of the caller's events are keyed by a plain hash", n)
	}
	const storedBySweeps = "SELECT sum(stored) FROM sweeps"
	stored := count(storedBySweeps)
	if w.sweepByCommand(opens.Add(-time.Hour)); count(storedBySweeps) != stored {
		t.Errorf("the same sweep again stored %d records", count(storedBySweeps)-stored)
	}

	w.runUntil(fresh.End().Add(10*time.Minute), 5*time.Minute, nil)
	w.Requeue()
	w.checkAgainst(made)
	for _, c := range w.Calls() {
		truth := made[slices.IndexFunc(made, func(m sim.Call) bool { return m.ID == c.ProviderCallID })]
		party := c.From
		if truth.Outbound {
			party = c.To
		}
		if erased := truth.Patient == number && truth.ID != fresh.ID; phone.IsAlias(party) != erased || !erased && party != truth.Patient {
			t.Errorf("the call of %s at %v is held as that of %q", truth.Patient, truth.Start, party)
		}
	}
	if dead := w.Backlog().Dead; dead > 0 {
		t.Errorf("%d events died", dead)
	}
}
