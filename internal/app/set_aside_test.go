package app_test

import (
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/vault"
)

func TestADeadEventRaisesItsReasonUntilItIsReadOrSetAside(t *testing.T) {
	c := newClinic(t, noWorkers)
	const unreadable = "not=twilio"
	c.post(unreadable)
	c.workThroughRetries()
	id, parkedAt := c.events()[0].ID, c.Backlog().ParkedAt
	expect := func(step string, raised bool, state vault.State) {
		t.Helper()
		if e := c.events()[0]; c.raised(trust.DeadEvents) != raised || e.State != state {
			t.Fatalf("%s: the event is %+v, and the reasons %+v", step, e, c.Trust.Current().Reasons)
		}
	}
	replayInVain := func(raisedMeanwhile bool) {
		t.Helper()
		_, err := vault.Replay{DeadOnly: true}.Queue(t.Context(), c.Pool, c.clock.Now())
		c.must(err)
		for range vault.MaxAttempts {
			expect("during a replay", raisedMeanwhile, vault.Pending)
			_, err := c.Workers().Step(t.Context(), vault.Bulk)
			c.must(err)
			c.clock.Advance(10 * time.Second)
		}
		expect("after a replay", true, vault.Dead)
	}
	replayInVain(true)
	if again := c.Backlog().ParkedAt; !again.Equal(parkedAt) {
		t.Errorf("a replay made it news again: parked at %v, then %v", parkedAt, again)
	}

	_, err := vault.SetAside(t.Context(), c.Pool, []int64{id})
	c.must(err)
	expect("set aside", false, vault.Dead)
	if e, err := vault.Get(t.Context(), c.Pool, id); err != nil || string(e.Body) != unreadable {
		t.Errorf("its bytes are %q: %v", e.Body, err)
	}
	replayInVain(false)

	parkedAt = c.Backlog().ParkedAt
	c.post(unreadable + "2")
	c.workThroughRetries()
	if backlog := c.Backlog(); backlog.Dead != 2 || !backlog.ParkedAt.After(parkedAt) {
		t.Errorf("a second dead event is no news: %+v", backlog)
	}
}
