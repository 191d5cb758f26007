package app_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/platformdb"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// newClinicOn is newClinic on a machine whose own clocks the test steers.
func newClinicOn(t *testing.T, tweaks ...func(*app.Config)) (*clinic, *apptest.Machine) {
	t.Helper()
	t.Parallel()
	machine := &apptest.Machine{}
	return openClinic(t, apptest.NewClock(morning), append(tweaks, machine.Use)...), machine
}

func (c *clinic) exec(sql string, args ...any) {
	c.t.Helper()
	_, err := c.Pool.Exec(c.t.Context(), sql, args...)
	c.must(err)
}

func (c *clinic) awaitLive() {
	c.t.Helper()
	apptest.Eventually(c.t, "the banner to clear", func() bool { return !c.Trust.Check(c.t.Context()).AnyStale() })
}

// stale waits for a reason with those words, which must raise the banner.
func (c *clinic) stale(code trust.Code, words string) {
	c.t.Helper()
	apptest.Eventually(c.t, "the banner to say "+words, func() bool {
		for _, r := range c.Trust.Check(c.t.Context()).Banner(everySite) {
			if r.Code == code && strings.Contains(r.Message+" "+r.Remedy, words) {
				return true
			}
		}
		return false
	})
}

func (c *clinic) readyz() int { return status(c.t, http.MethodGet, c.Address+"/readyz", nil) }

// failInserts makes every insert into events fail with an SQLSTATE when a condition holds.
func (c *clinic) failInserts(sqlState, when string) (undo func()) {
	c.exec(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'made to fail' USING ERRCODE = '` + sqlState + `'; END $$;
		CREATE TRIGGER fail BEFORE INSERT ON events FOR EACH ROW WHEN (` + when + `) EXECUTE FUNCTION fail()`)
	return func() { c.exec("DROP FUNCTION fail CASCADE") }
}

func TestAHealthyStartIsLiveAndSelfTestsLeaveNothing(t *testing.T) {
	t.Parallel()
	for name, workers := range map[string]int{"with workers": 4, "custody only": 0} {
		t.Run(name, func(t *testing.T) {
			c := newClinic(t, func(config *app.Config) { config.Workers = workers })
			c.awaitLive()
			for range 3 {
				if v := c.Prove(t.Context()); v.AnyStale() {
					t.Fatalf("stale: %+v", v.Reasons)
				}
			}
			apptest.Eventually(t, "a verdict to be recorded", func() bool {
				standing, err := platformdb.New(c.Pool).DatabaseStanding(t.Context(), morning)
				return err == nil && standing.EverServed
			})
			c.Stop()

			pool := pgtest.PoolOn(t, c.Config.DatabaseURL)
			for _, rows := range []string{"events", "pending", "traffic", "rejections", "incidents", "instances", "events_id_seq WHERE is_called"} {
				var n int
				if err := pool.QueryRow(t.Context(), "SELECT count(*) FROM "+rows).Scan(&n); err != nil || n != 0 {
					t.Errorf("%s: %d rows, %v", rows, n, err)
				}
			}
		})
	}
}

func TestAStrangerCannotUseTheSelfTest(t *testing.T) {
	c := newClinic(t)
	for _, guess := range []string{"", "AAAAAAAAAAAAAAAAAAAAAAAAAA"} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.Address+"/hooks/self-test", strings.NewReader("self-test"))
		c.must(err)
		req.Header.Set("Callvault-Self-Test", guess)
		res, err := http.DefaultTransport.RoundTrip(req)
		c.must(err)
		if _ = res.Body.Close(); res.StatusCode != http.StatusNotFound {
			t.Errorf("status %d with %q", res.StatusCode, guess)
		}
	}
}

func TestAFaultWithNoNameLapsesTheProofOnAQuietLine(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		pool string
		code trust.Code
		at   vault.Stage
	}{
		"the endpoint cannot insert": {"callvault ingest", trust.Database, vault.AtCommit},
		"workers cannot work":        {"callvault workers", trust.Unproven, vault.AtClaim},
	} {
		t.Run(name, func(t *testing.T) {
			c, machine := newClinicOn(t)
			c.awaitLive()
			undo := c.failInserts("XX000", "current_setting('application_name') = '"+fault.pool+"'")
			c.Prove(t.Context())
			machine.Age(instance.Lapse)
			if v := c.Trust.Check(t.Context()); !v.Stale(c.north.ID) {
				t.Errorf("live %s after the last proof", instance.Lapse)
			}
			c.stale(fault.code, string(fault.at))
			if spooled := c.Trust.Custody().Spool.Events; spooled != 0 {
				t.Errorf("%d self-tests were spooled", spooled)
			}
			if got := c.readyz(); got != http.StatusOK {
				t.Errorf("/readyz is %d, though a webhook would be kept", got)
			}
			undo()
			c.awaitLive()
		})
	}
}

func TestAGenuineWebhookThatIsAnswered503RaisesTheBanner(t *testing.T) {
	c := newClinic(t)
	other := c.beside()
	c.failInserts("23514", "NEW.id > 0")
	if got := c.post(finished(1)); got != http.StatusServiceUnavailable {
		t.Fatalf("status %d", got)
	}
	c.stale(trust.Database, "answered 503")
	other.stale(trust.Database, "answering webhooks with 503")
}

func TestAnOldVerdictIsNoProof(t *testing.T) {
	c, machine := newClinicOn(t)
	c.awaitLive()
	// A monitor that nothing runs, as when its loop has stalled.
	stalled := &trust.Monitor{
		Self: c.Trust.Self, DB: c.Pool, Practice: c.Trust.Practice, Sources: c.Trust.Sources, Limits: c.Trust.Limits, DataDir: c.Trust.DataDir,
		Custody: c.Trust.Custody, DatabaseLost: func(error) {}, Changed: func() {}, Now: c.Trust.Now, Log: c.Trust.Log,
	}
	apptest.Eventually(t, "a live verdict", func() bool { return !stalled.Check(t.Context()).AnyStale() })
	machine.Age(10 * time.Second)
	if reasons := stalled.Current().Banner(everySite); len(reasons) != 1 || reasons[0].Code != trust.Unproven {
		t.Errorf("got %+v", reasons)
	}
}
