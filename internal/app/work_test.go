package app_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// faulty is Twilio with a parser that panics on marked events, until it is mended.
type faulty struct {
	twilio.Provider
	mended *atomic.Bool
}

func (f faulty) Parse(e vault.Event) (provider.Parsed, error) {
	if !f.mended.Load() && bytes.Contains(e.Body, []byte("Poison")) {
		panic("index out of range")
	}
	return f.Provider.Parse(e)
}

func noWorkers(c *app.Config) { c.Workers = 0 }

// workThroughRetries works the live lane, moving the clock past every backoff.
func (c *clinic) workThroughRetries() {
	for range vault.MaxAttempts {
		_, err := c.Workers().Step(c.t.Context(), vault.Live)
		c.must(err)
		c.clock.Advance(10 * time.Second)
	}
}

func (c *clinic) replay(r vault.Replay) {
	_, err := r.Queue(c.t.Context(), c.Pool, c.clock.Now())
	c.must(errors.Join(err, c.Workers().DrainBulk(c.t.Context())))
}

func TestAPanickingEventDiesAloneAndReplayBringsItBack(t *testing.T) {
	var mended atomic.Bool
	c := newClinic(t, noWorkers, func(config *app.Config) { config.Providers = provider.NewSet(faulty{mended: &mended}) })
	c.post(finished(1))
	c.post(finished(2) + "&Poison=1")
	c.post(finished(3))
	c.workThroughRetries()

	events := c.events()
	if dead := events[1]; dead.State != vault.Dead || dead.Attempts != 5 || !strings.Contains(dead.LastError, "index out of range") {
		t.Fatalf("got %+v", dead)
	}
	if events[0].Attempts != 1 || events[2].Attempts != 1 || len(c.Calls()) != 2 {
		t.Errorf("its neighbours paid: %+v", events)
	}
	if !c.raised(trust.DeadEvents) || c.Trust.Current().AnyStale() {
		t.Errorf("verdict %+v", c.Trust.Current())
	}

	mended.Store(true)
	c.replay(vault.Replay{DeadOnly: true})
	if len(c.Calls()) != 3 || c.raised(trust.DeadEvents) {
		t.Errorf("after replay: %+v", c.events())
	}
}

func TestAnEventThatTheDatabaseRefusesDiesAlone(t *testing.T) {
	c := newClinic(t, noWorkers)
	_, err := c.Pool.Exec(t.Context(), "ALTER TABLE calls ADD CHECK (provider_call_id <> 'CA2')")
	c.must(err)
	for n := range 4 {
		c.post(finished(n))
	}
	c.workThroughRetries()
	var states []string
	for _, e := range c.events() {
		states = append(states, fmt.Sprint(e.State, e.Attempts))
	}
	if want := []string{"done1", "dead5", "done1", "done1"}; !slices.Equal(states, want) {
		t.Errorf("got %v, want %v", states, want)
	}
}

func TestAChangedFormatRaisesTheBannerUntilEventsReadAgain(t *testing.T) {
	c := newClinic(t)
	for n := range 10 {
		c.post(finished(n))
	}
	for n := range 6 {
		c.post(fmt.Sprint("call_sid=", n))
	}
	c.await(trust.Unreadable, true)
	if !c.Trust.Current().Stale(c.north.ID) || c.raised(trust.BacklogAge) {
		t.Errorf("verdict %+v", c.Trust.Current())
	}
	for n := range 5 {
		c.post(finished(100 + n))
	}
	c.await(trust.Unreadable, false)
}

func TestReplayChangesNothingAndBreaksNoSilence(t *testing.T) {
	c := newClinic(t)
	c.play(answered("CA1", morning, 10*time.Second), answered("CA2", morning, 70*time.Second))
	c.Settle()
	before := c.Calls()

	c.clock.Advance(2 * time.Hour)
	c.await(trust.Silence, true)
	c.replay(vault.Replay{})
	c.play(answered("CA1", morning, 10*time.Second))
	c.Settle()
	if diff := cmp.Diff(before, c.Calls()); diff != "" || len(before) != 2 {
		t.Errorf("%d calls (-before +after):\n%s", len(before), diff)
	}
	if !c.raised(trust.Silence) {
		t.Error("a replay or a repeat passed for a sign of life")
	}
	incidents := func() []trust.Incident {
		list, err := trust.RecentIncidents(t.Context(), c.Pool, 0, 10)
		c.must(err)
		return slices.DeleteFunc(list, func(i trust.Incident) bool { return i.Code != trust.Silence })
	}
	apptest.Eventually(t, "the incident to open", func() bool { return len(incidents()) == 1 })

	c.post(finished(3))
	c.await(trust.Silence, false)
	apptest.Eventually(t, "the incident to end", func() bool { return incidents()[0].EndedAt.Equal(c.clock.Now()) })
}

func TestDowntimeInOpeningHoursIsAnIncident(t *testing.T) {
	c := newClinic(t)
	apptest.Eventually(t, "the first sign of life", func() (alive bool) {
		c.must(c.Pool.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM duties)").Scan(&alive))
		return alive
	})
	c.Stop()
	c.clock.Advance(20 * time.Minute)
	again := apptest.Start(t, c.Beside)
	apptest.Eventually(t, "the incident", func() bool {
		list, err := trust.RecentIncidents(t.Context(), again.Pool, 0, 10)
		c.must(err)
		return len(list) == 1 && list[0].Code == trust.Downtime && list[0].EndedAt.Sub(list[0].StartedAt) == 20*time.Minute
	})
}

func TestARequestFromALiveSlotRaisesSteering(t *testing.T) {
	c := newClinic(t)
	c.post("CallSid=CA1&CallStatus=ringing&Direction=inbound&To=%2B12025550100")
	c.await(trust.Steering, true)
	if len(c.Calls()) != 1 || c.Trust.Current().AnyStale() {
		t.Errorf("calls %+v, verdict %+v", c.Calls(), c.Trust.Current())
	}
}

func TestMappingsPlaceOldCallsAndMoveOnlyFromTheChosenDate(t *testing.T) {
	c := newClinic(t)
	early, late := answered("early", morning.Add(-48*time.Hour), 0), answered("late", morning, 0)
	early.Line, late.Line = southLine, southLine
	c.play(early, late)
	c.Settle()
	expect := func(step string, lateSite, earlySite int32) {
		t.Helper()
		if calls := c.Calls(); calls[0].SiteID != lateSite || calls[1].SiteID != earlySite {
			t.Fatalf("%s: sites %d and %d, want %d and %d", step, calls[0].SiteID, calls[1].SiteID, lateSite, earlySite)
		}
	}
	expect("unmapped", call.Unassigned, call.Unassigned)
	south := c.AddSite("south", "Southside", southLine)
	expect("mapped", south.ID, south.ID)

	move := func(since *time.Time) func(*practice.Editor) error {
		return func(e *practice.Editor) error {
			return e.Map(t.Context(), c.north.ID, call.Place{Kind: call.PlaceNumber, Value: southLine}, since)
		}
	}
	if err := c.Edit(t.Context(), move(nil)); err == nil || !strings.Contains(err.Error(), "--since") {
		t.Errorf("moving without a date: %v", err)
	}
	c.Change(move(new(morning.Add(-time.Hour))))
	expect("moved", c.north.ID, south.ID)
	c.replay(vault.Replay{})
	expect("replayed", c.north.ID, south.ID)

	c.Change(func(e *practice.Editor) error {
		return e.Unmap(t.Context(), c.north.ID, call.Place{Kind: call.PlaceNumber, Value: southLine}, time.Time{})
	})
	expect("taken away", call.Unassigned, call.Unassigned)
	c.Change(func(e *practice.Editor) error { return e.SetSourceSites(t.Context(), 1, []int32{c.north.ID}, morning) })
	expect("the source's only site", c.north.ID, c.north.ID)
}
