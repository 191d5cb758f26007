package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// backdate makes the sites and the source a week old, so that today is not a day on which listening began late.
func (c *clinic) backdate(t *testing.T) {
	t.Helper()
	_, err := c.Pool.Exec(t.Context(), `UPDATE sites SET created_at = created_at - interval '7 days';
		UPDATE sources SET created_at = created_at - interval '7 days'; UPDATE settings SET revision = revision + 1`)
	if err != nil {
		t.Fatal(err)
	}
}

// awaitRecorded waits until the recorder has seen the clock's time, and no outage is open.
func (c *clinic) awaitRecorded(t *testing.T) {
	t.Helper()
	apptest.Eventually(t, "the recorder", func() (done bool) {
		err := c.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM duties WHERE name = 'incidents' AND renewed_at = $1)
			AND NOT EXISTS (SELECT FROM incidents WHERE code IN ('database', 'unproven') AND ended_at IS NULL)`, c.clock.Now()).Scan(&done)
		return err == nil && done
	})
}

func (c *clinic) restartAfter(t *testing.T, d time.Duration) {
	t.Helper()
	c.awaitRecorded(t)
	c.Stop()
	c.clock.Advance(d)
	c.App = apptest.Start(t, c.Beside, func(config *app.Config) { config.DataDir = c.Config.DataDir })
	c.twilio.URL = c.Address + "/hooks/twilio/main"
	c.admin = stranger(t, c.App).bearing(c.AddToken("admin after a restart", auth.Admin))
	c.awaitRecorded(t)
}

func (c *clinic) wantBody(t *testing.T, path string, there bool, parts ...string) {
	t.Helper()
	body := c.admin.get(path).body
	for _, part := range parts {
		if strings.Contains(body, part) != there {
			t.Errorf("%s: want %q there: %v\n%s", path, part, there, body)
		}
	}
}

func TestAWeekendWithTheServerOffIsAGap(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	hours, err := practice.ParseHours("never")
	if err != nil {
		t.Fatal(err)
	}
	c.north.Hours = hours
	c.Change(func(e *practice.Editor) error { return e.ChangeSite(t.Context(), c.north) })
	c.restartAfter(t, 48*time.Hour)
	c.admin.wantText("/reports?site=north&from=2026-03-04&to=2026-03-04", "Known gap", "Callvault was not running. Calls from this time may be missing.")
}

func TestASpooledOutageLeavesNoGapButARefusalDoes(t *testing.T) {
	t.Parallel()
	for name, refusing := range map[string]bool{"spooled": false, "refused": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := pgtest.NewProxy(t, pgtest.URL(t))
			c := newClinic(t, apptest.Through(proxy), func(config *app.Config) { config.SpoolLimit = 64 << 10 })
			c.backdate(t)
			c.awaitRecorded(t)
			proxy.Cut()
			apptest.Eventually(t, "the banner", func() bool { return c.Trust.Check(t.Context()).CannotRead })
			c.clock.Advance(15 * time.Second)
			body := "CallSid=CA1&CallStatus=completed&CallbackSource=call-progress-events&Direction=inbound&To=%2B12025550100&Pad="
			if refusing {
				body += strings.Repeat("a", 128<<10)
			}
			if err := sim.Send(t.Context(), c.twilio, sim.Webhook{Body: func() []byte { return []byte(body) }}); (err != nil) != refusing {
				t.Fatalf("the webhook got %v", err)
			}
			proxy.Restore()
			apptest.Eventually(t, "the outage to be recorded", func() bool {
				coverage, err := report.NewReader(c.Pool, c.clock.Now).Coverage(t.Context(), report.Range{Sites: []practice.Site{c.north}, TodayOnly: true})
				return err == nil && len(coverage.Incidents) > 0 && coverage.Incidents[0].Code == trust.Database && !c.Trust.Check(t.Context()).Stale(c.north.ID)
			})
			c.awaitRecorded(t)
			c.wantBody(t, "/", refusing, "12:00 may be missing", ">1+<", "Wait in doubt")
			c.wantBody(t, "/reports?site=north&from=2026-03-03&to=2026-03-03", refusing, "Calls from this time may be missing")
			c.wantBody(t, "/api/v1/calls.csv?site=north&from=2026-03-03", refusing, ",gap")
		})
	}
}

func TestACallerWaitingAcrossARestartIsDoubtfulAndOwedACall(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	const number, list, figures = "+13125550143", "/api/v1/callbacks?site=north", "/reports?view=callers&site=north&from=2026-03-03&to=2026-03-03"
	c.wantBody(t, list, false, number)
	c.restartAfter(t, 4*time.Second) // too short to be an incident

	c.wantBody(t, "/api/v1/live?site=north", true, `"waiting":1`, `"doubtful":1`, `"longest_wait_s":null`)
	for _, path := range []string{"/", "/sites/north", "/wall/" + c.AddToken("wall", auth.Display)} {
		c.wantBody(t, path, true, "Wait in doubt", `data-doubtful="1"`)
		c.wantBody(t, path, false, "data-since")
	}
	c.wantBody(t, list, true, number)
	c.admin.wantText("/callbacks", "Last seen waiting")
	c.admin.wantText(figures, "Times that a call was owed 1")

	// A caller who comes afterwards is timed as usual.
	later := c.northWaiting
	later.ID, later.Patient, later.Start, later.Menu = "CAlater", "+13125550144", c.clock.Now(), time.Second
	c.clock.Advance(8 * time.Second)
	if err := sim.NewSteps(c.twilio, later).Until(t.Context(), c.clock.Now()); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	c.wantBody(t, "/api/v1/live?site=north", true, `"waiting":2`, `"doubtful":1`, `"longest_wait_s":7`)
	c.wantBody(t, list, false, later.Patient)

	// The provider's record ends the first call, without saying how.
	if _, err := c.Pool.Exec(t.Context(), `UPDATE calls SET state = 'ended', outcome = 'unknown', expires_at = NULL, ended_at = $2 WHERE id = $1`,
		recordID(c.northWaiting), clinicNoon.Add(2*time.Second)); err != nil {
		t.Fatal(err)
	}
	c.clock.Advance(61 * time.Minute)
	c.wantBody(t, list, true, number, later.Patient)
	c.admin.wantText(figures, "Times that a call was owed 2")

	if _, err := c.Pool.Exec(t.Context(), `UPDATE calls SET outcome = 'answered' WHERE id = $1`, recordID(c.northWaiting)); err != nil {
		t.Fatal(err)
	}
	c.wantBody(t, list, false, number)
}

func TestAnAdminSetsADeadEventAside(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	id := c.holdRaw(t, vault.Delivery{Method: "POST", URL: "/", Body: []byte("not=twilio")})
	form := url.Values{"id": {fmt.Sprint(id)}}
	wantVaultPage(t, c.admin.post("/vault/set-aside", form), http.StatusConflict, "nly a dead event")
	apptest.Eventually(t, "the event to be parked", func() bool {
		_, err := c.Pool.Exec(t.Context(), "UPDATE pending SET ready_at = 'epoch' WHERE NOT leased AND lane <> 2")
		return err == nil && c.Backlog().Dead == 1
	})
	c.wantBody(t, fmt.Sprint("/vault/", id), true, `formaction="/vault/set-aside"`)
	wantVaultPage(t, c.admin.post("/vault/set-aside", form), http.StatusSeeOther)
	c.wantBody(t, fmt.Sprint("/vault/", id), true, "was set aside", "not=twilio", "Retry this event")
	c.wantBody(t, "/api/v1/events?state=dead", true, `"state":"dead","set_aside":true`)
	c.wantBody(t, "/api/v1/status", false, "dead_events")
	apptest.Eventually(t, "the line in the audit log", func() bool {
		lines, _, err := audit.Search(t.Context(), c.Pool, audit.Filter{Action: "event.set_aside", Words: fmt.Sprint(id), Outcome: audit.Done}, 10)
		return err == nil && len(lines) == 1
	})
}
