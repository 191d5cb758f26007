package replay_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/ingest/replay"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func (c *clinic) raised(codes ...trust.Code) bool {
	return slices.ContainsFunc(c.Trust.Check(c.t.Context()).Reasons, func(r trust.Reason) bool { return slices.Contains(codes, r.Code) })
}

func TestReplayDoublesNothingAndKeepsWhatStaffDid(t *testing.T) {
	c := newClinic(t, 0)
	// This release has the calls end early, so the replay moves them past the moment of the closing.
	c.install(func(_ vault.Event, p *provider.Parsed) error {
		for i, f := range p.Facts {
			if !f.At.IsZero() {
				p.Facts[i].At = f.At.Add(-5 * time.Minute)
			}
		}
		return nil
	})
	closed, noted := script("CAclosed", call.Abandoned), script("CAnoted", call.Abandoned)
	closed.Start, closed.Patient, noted.Patient = morning.Add(-10*time.Second), "+12025550144", "+12025550145"
	c.play(closed, noted, script("CAanswered", call.Answered))
	c.work()
	desk, sites := callback.NewService(c.Pool, c.clock.Now), []practice.Site{c.north}
	staff := callback.Actor{Name: "desk", Scope: practice.Scope{All: true}}
	acted := func(_ callback.Row, err error) { c.must(err) }
	acted(desk.Record(t.Context(), staff, call.ID("twilio", closed.ID), callback.Spoke, "Booked for Friday"))
	acted(desk.Record(t.Context(), staff, call.ID("twilio", noted.ID), callback.Retry, "Try after lunch"))
	acted(desk.Claim(t.Context(), staff, call.ID("twilio", noted.ID)))
	before := c.callsByID()

	c.install(nil)
	c.finish(vault.Replay{}, false)
	once := c.callsByID()
	c.finish(vault.Replay{}, false)
	if diff := cmp.Diff(once, c.callsByID()); diff != "" || len(c.Calls()) != 3 || !once[closed.ID].EndedAt.After(before[closed.ID].EndedAt) {
		t.Errorf("%d calls, one of which was %+v (-once +twice):\n%s", len(c.Calls()), once[closed.ID], diff)
	}
	list, err := desk.Open(t.Context(), sites)
	c.must(err)
	if rows := list; len(rows) != 1 || len(rows[0].Attempts) != 1 || rows[0].Claim.By != "desk" || len(rows[0].Notes) != 1 || rows[0].Notes[0].Text != "Try after lunch" {
		t.Errorf("the list is %+v", rows)
	}
	closings, err := desk.Notes(t.Context(), sites, 0, 10)
	if err != nil || len(closings) != 2 || closings[1].Text != "Booked for Friday" {
		t.Errorf("closed: %+v, %v", closings, err)
	}
}

func TestALargeReplayLetsLiveEventsPastAndRaisesNothing(t *testing.T) {
	const held = 2*vault.BatchEvents + 100
	// Even a lone worker must put the live event first.
	c := newClinic(t, 1)
	c.fill(held)
	c.Settle()

	var replayed, replayedBeforeLive atomic.Int64
	begun, carryOn := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(carryOn) })
	defer release()
	c.install(func(e vault.Event, _ *provider.Parsed) error {
		if about(e, "CAlive") {
			replayedBeforeLive.Store(replayed.Load())
		} else if replayed.Add(1) == 1 {
			close(begun)
			<-carryOn
		}
		return nil
	})
	run := c.begin(vault.Replay{}, false)
	<-begun
	c.clock.Advance(10 * c.Config.Limits.BacklogAfter)
	if depth := c.Backlog().Depth; depth != vault.BatchEvents || c.raised(trust.BacklogAge, trust.BacklogDepth) || c.Trust.Current().AnyStale() {
		t.Errorf("%d events wait, and the verdict is %+v", depth, c.Trust.Current())
	}
	c.send(c.twilio.Webhooks(script("CAlive", call.Answered))[0])
	release()

	apptest.Eventually(t, "the replay to end", func() bool { return c.reread(run).Ended() })
	if n := replayedBeforeLive.Load(); n != vault.ClaimEvents {
		t.Errorf("the live event waited for %d replayed ones, and only %d had been claimed", n, vault.ClaimEvents)
	}
	if run = c.reread(run); run.Events != held || len(c.Calls()) != held+1 {
		t.Errorf("%d calls after %+v", len(c.Calls()), run)
	}
}

func TestAReplayThatCannotReadKeepsTheCallsAndRaisesNoBanner(t *testing.T) {
	c := newClinic(t, 0)
	c.fill(10)
	c.work()
	before := c.callsByID()
	c.install(unreadable)
	if run, found := c.dryRun(vault.Replay{}); run.Failed != 10 || len(found) != 0 {
		t.Errorf("the dry run %+v found %s", run, effects(found))
	}
	run := c.finish(vault.Replay{}, false)
	c.work()
	if diff := cmp.Diff(before, c.callsByID()); diff != "" || run.Failed != 10 {
		t.Errorf("%d failed (-before +after):\n%s", run.Failed, diff)
	}
	if !c.raised(trust.DeadEvents) || c.Trust.Current().AnyStale() {
		t.Errorf("verdict %+v", c.Trust.Current())
	}
}

func TestAnotherInstanceCarriesOnWhereARunWasLeft(t *testing.T) {
	const held = vault.BatchEvents + 100
	c := newClinic(t, 0)
	c.fill(held)
	c.work()
	c.sql("UPDATE calls SET agent = 'stale'")
	dry, wet := c.begin(vault.Replay{}, true), c.begin(vault.Replay{}, false)
	c.step()
	if dry = c.reread(dry); dry.Ended() || dry.Events != vault.BatchEvents || dry.Percent() != 90 {
		t.Fatalf("after one step: %+v", dry)
	}
	c.Stop()
	c.start(c.Beside)

	apptest.Eventually(t, "both runs to end", func() bool { return c.reread(wet).Ended() })
	tally, err := c.runner.Tally(t.Context(), dry)
	c.must(err)
	if dry, wet = c.reread(dry), c.reread(wet); dry.Events != held || wet.Events != held || tally.Total() != held {
		t.Errorf("%+v found %d calls, then %+v", dry, tally.Total(), wet)
	}
	if _, left := c.dryRun(vault.Replay{}); len(left) != 0 {
		t.Errorf("%d calls were not replayed", len(left))
	}
}

func TestAStepCountsOnceAndAStoppedRunGoesNoFurther(t *testing.T) {
	c := newClinic(t, 0)
	c.fill(vault.BatchEvents + 1)
	c.work()
	outdated := c.begin(vault.Replay{}, false)
	c.step()
	c.step()
	c.must(c.runner.Stop(t.Context(), outdated.ID, "admin"))
	c.work()
	// As another instance would, which read the run before any of that.
	run, err := c.runner.Finish(t.Context(), outdated, func(replay.Run) {
		if c.Backlog().Depth != 0 {
			t.Error("events were queued after the stop")
		}
	})
	if err != nil || run.Events != vault.BatchEvents || run.StoppedBy != "admin" || run.Percent() == 100 {
		t.Errorf("%+v, %v", run, err)
	}
}

func TestRunsAreLimitedAndForgottenInTime(t *testing.T) {
	c := newClinic(t, 0)
	first := c.begin(vault.Replay{}, false)
	if again := c.begin(vault.Replay{}, false); again.ID != first.ID {
		t.Errorf("a double click started runs %d and %d", first.ID, again.ID)
	}
	for n := range replay.MaxUnfinished - 1 {
		c.begin(vault.Replay{Since: morning.AddDate(0, 0, -n)}, false)
	}
	if _, err := c.runner.Start(t.Context(), vault.Replay{}, true, "admin"); !errors.Is(err, replay.ErrTooMany) {
		t.Errorf("one too many: %v", err)
	}
	c.step()
	c.clock.Advance(replay.Kept + time.Second)
	c.must(c.runner.Prune(t.Context(), c.clock.Now()))
	if runs, err := c.runner.Recent(t.Context(), 10); err != nil || len(runs) != replay.MaxUnfinished-1 {
		t.Errorf("want only the unfinished, got %+v, %v", runs, err)
	}
}
