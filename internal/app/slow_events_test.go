package app_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/worker"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// shortWorkTime stands in for the lease, so that these tests take seconds and not minutes.
const shortWorkTime = time.Second

// slowParser is Twilio with a parser that calls wait first.
type slowParser struct {
	twilio.Provider
	wait func(vault.Event)
}

func (s slowParser) Parse(e vault.Event) (provider.Parsed, error) {
	s.wait(e)
	return s.Provider.Parse(e)
}

func parsingAfter(wait func(vault.Event)) func(*app.Config) {
	return func(c *app.Config) { c.Providers = provider.NewSet(slowParser{wait: wait}) }
}

// slowWrites makes the database take some time over each call that meets a condition.
func (c *clinic) slowWrites(condition string, each time.Duration) {
	_, err := c.Pool.Exec(c.t.Context(), fmt.Sprintf(`
		CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(%g); RETURN NEW; END';
		CREATE TRIGGER slow BEFORE INSERT ON calls FOR EACH ROW WHEN (%s) EXECUTE FUNCTION slow()`, each.Seconds(), condition))
	c.must(err)
}

func (c *clinic) hurriedWorkers() *worker.Workers {
	w := c.Workers()
	w.WorkTime = shortWorkTime
	return w
}

// workUntil takes turns at both lanes, moving the clock past every backoff.
func (c *clinic) workUntil(w *worker.Workers, what string, holds func() bool) {
	c.t.Helper()
	apptest.Eventually(c.t, what, func() bool {
		for _, lane := range []vault.Lane{vault.Live, vault.Bulk} {
			if _, err := w.Step(c.t.Context(), lane); err != nil {
				c.t.Log(err) // A busy machine may not even claim in time.
			}
		}
		c.clock.Advance(vault.Lease)
		return holds()
	})
}

func (c *clinic) workToTheEnd() {
	c.t.Helper()
	c.workUntil(c.hurriedWorkers(), "every event to be done or parked", func() bool { return c.Backlog().Depth == 0 })
}

func (c *clinic) postFinished(calls int) {
	for n := range calls {
		c.post(finished(n))
	}
}

func TestABatchThatOutlastsItsLeaseIsTriedAgainSmaller(t *testing.T) {
	t.Parallel()
	const each = shortWorkTime * 6 / 100 // as 0.6 s is to the lease
	finishes := func(c *clinic) {
		c.postFinished(20)
		c.workToTheEnd()
		if calls := len(c.Calls()); calls != 20 || c.Backlog().Dead != 0 {
			c.t.Errorf("%d calls from %+v", calls, c.events())
		}
	}
	t.Run("Parser", func(t *testing.T) {
		finishes(newClinic(t, noWorkers, parsingAfter(func(vault.Event) { time.Sleep(each) })))
	})
	t.Run("Database", func(t *testing.T) {
		c := newClinic(t, noWorkers)
		c.slowWrites("true", each)
		finishes(c)
	})
}

func TestAnEventThatCanNeverFinishIsParkedAndItsNeighboursAreNot(t *testing.T) {
	t.Parallel()
	parksOnlyTheSecond := func(c *clinic) {
		c.postFinished(3)
		c.workToTheEnd()
		slow := c.events()[1]
		if slow.State != vault.Dead || !strings.Contains(slow.LastError, "took more than 1 s") || len(c.Calls()) != 2 || !c.raised(trust.DeadEvents) {
			c.t.Errorf("got %+v", c.events())
		}
	}
	t.Run("Parser", func(t *testing.T) {
		parksOnlyTheSecond(newClinic(t, noWorkers, parsingAfter(func(e vault.Event) {
			if bytes.Equal(e.Body, []byte(finished(1))) {
				<-t.Context().Done()
			}
		})))
	})
	t.Run("Database", func(t *testing.T) {
		c := newClinic(t, noWorkers)
		c.slowWrites("NEW.provider_call_id = 'CA1'", time.Minute)
		parksOnlyTheSecond(c)
	})
}

func TestTimeSpentWaitingForALockCostsNoAttempt(t *testing.T) {
	c := newClinic(t, noWorkers)
	c.postFinished(1)
	tx := c.Begin()
	_, err := tx.Exec(t.Context(), "LOCK TABLE calls IN EXCLUSIVE MODE")
	c.must(err)
	w := c.Workers()
	w.WorkTime = 3 * shortWorkTime
	c.wantTwoTriesToCostNothing(w)
	c.must(tx.Rollback(t.Context()))
	c.workToTheEnd()
	if len(c.Calls()) != 1 {
		t.Errorf("got %+v", c.events())
	}
}

func TestADatabaseThatFreezesDuringTheWorkCostsNoAttempt(t *testing.T) {
	c := newClinic(t, noWorkers)
	c.postFinished(1)
	proxy := pgtest.NewProxy(t, c.Config.DatabaseURL)
	w := c.Workers()
	w.Pool, w.WorkTime = pgtest.PoolOn(t, proxy.URL()), 3*shortWorkTime
	w.Providers = provider.NewSet(slowParser{wait: func(vault.Event) {
		proxy.Stall()
		time.AfterFunc(w.WorkTime+shortWorkTime/10, proxy.Restore)
	}})
	c.wantTwoTriesToCostNothing(w)
}

// wantTwoTriesToCostNothing lets the only event run out of time in a batch, and then on its own.
func (c *clinic) wantTwoTriesToCostNothing(w *worker.Workers) {
	c.t.Helper()
	for range 2 {
		_, err := w.Step(c.t.Context(), vault.Live)
		c.must(err)
	}
	if e := c.events()[0]; e.State != vault.Pending || e.Attempts != 0 || e.LastError != "" {
		c.t.Errorf("got %+v", e)
	}
}

func TestCallsThatAreSlowToPlaceAgainGoInSmallerBatches(t *testing.T) {
	c := newClinic(t, noWorkers)
	for n := range 20 {
		c.post(strings.ReplaceAll(finished(n), northLine[1:], southLine[1:]))
	}
	c.workToTheEnd()
	c.slowWrites("true", shortWorkTime*6/100)
	var south int32
	// The editor is used bare, since the app's own would place the calls at once.
	c.must(practice.Edit(t.Context(), c.Pool, func(e *practice.Editor) (err error) {
		site := c.north
		site.Slug, site.Name = "south", "Southside"
		if south, err = e.AddSite(t.Context(), site); err != nil {
			return err
		}
		return e.Map(t.Context(), south, call.Place{Kind: call.PlaceNumber, Value: southLine}, nil)
	}))
	c.workUntil(c.hurriedWorkers(), "every call to be at its site", func() bool {
		var sites []int32
		for _, record := range c.Calls() {
			sites = append(sites, record.SiteID)
		}
		return slices.Equal(sites, slices.Repeat([]int32{south}, 20))
	})
}
