package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/insight/insightdb"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func awaitSample(t *testing.T, a *apptest.App, depth int64) {
	t.Helper()
	apptest.Eventually(t, "a sample", func() bool {
		steps, err := vault.ReadHistory(t.Context(), a.Pool, a.Config.Now(), time.Minute, 1)
		return err == nil && steps[0].Sampled == 1 && steps[0].Depth == depth
	})
}

func TestChartsTellUnknownFromZero(t *testing.T) {
	t.Parallel()
	clock, proxy := apptest.NewClock(clinicNoon), pgtest.NewProxy(t, pgtest.URL(t))
	a := apptest.Start(t, clock.Use, apptest.Through(proxy), func(c *app.Config) { c.Workers = 0 })
	a.AddSource("main", "ringcentral", "token")
	admin := stranger(t, a).bearing(a.AddToken("admin", auth.Admin))
	awaitSample(t, a, 0)

	clock.Advance(2 * time.Minute)
	for _, id := range []string{"1", "2", "2"} {
		stranger(t, a).with("Verification-Token", "token").do(http.MethodPost, "/hooks/ringcentral/main", `{"uuid": "`+id+`"}`)
	}
	stranger(t, a).do(http.MethodPost, "/hooks/ringcentral/main", "{}")
	awaitSample(t, a, 2)
	apptest.Eventually(t, "the counts", func() bool { return strings.Contains(admin.get("/status?period=1h").body, "Tue 3 Mar 12:02: 4<") })
	admin.wantText("/status", "No signature 1 delivery to main, because it has no Verification-Token.")

	proxy.Cut()
	apptest.Eventually(t, "the outage to be seen", func() bool { return a.Trust.Current().CannotRead })
	clock.Advance(time.Minute)
	a.Trust.Check(t.Context())
	admin.wantText("/status?period=7d", "The database cannot be read", "Free disk", "GiB")
	clock.Advance(time.Minute)
	a.Trust.Check(t.Context()) // It waits out any check that began in the minute before.
	proxy.Restore()
	awaitSample(t, a, 2)

	var page string
	apptest.Eventually(t, "the page to be whole", func() bool {
		page = admin.get("/status?period=1h").body
		return strings.Contains(page, "age-chart")
	})
	for id, titles := range map[string][]string{
		"traffic-chart": {"11:59: not known", "12:00: 0<", "12:01: not known", "12:03: not known"},
		"reply-chart":   {"12:00: no replies", "12:01: not known"},
		"depth-chart":   {"12:00: 0<", "12:01: not known", "12:02: 2<", "12:03: not known", "12:04: 2<"},
		"age-chart":     {"12:02: 0 s<", "12:03: not known", "12:04: 2 min<"},
	} {
		_, chart, _ := strings.Cut(page, `id="`+id+`"`)
		chart, _, _ = strings.Cut(chart, "</figure>")
		for _, title := range titles {
			if !strings.Contains(chart, title) {
				t.Errorf("%s lacks %q", id, title)
			}
		}
		if n := strings.Count(chart, "chart-unknown"); n != 3 {
			t.Errorf("%s has %d unknown stretches, want 3", id, n)
		}
	}
	if strings.Count(page, `aria-current="true"`) != 1 || !strings.Contains(page, `aria-current="true">Last hour`) {
		t.Error("the chosen period is not the one marked")
	}
	admin.wantText("/status?period=30d", "Each column is 12 h", "Tue 3 Mar 12:00 (backlog seen in 3 of 4 minutes) 2 1 1 0")
	for _, query := range []string{"period=year", "incidents=0", "incidents=99999999999"} {
		wantStatus(t, query, admin.get("/status?"+query), http.StatusBadRequest)
	}
}

func TestIncidentsSayWhatWasRecovered(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	ctx, ago := t.Context(), func(minutes int) *time.Time { return new(clinicNoon.Add(-time.Duration(minutes) * time.Minute)) }
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Of the calls at 11:10, 11:20 (both north) and 11:30 (south), a webhook told only of the second.
	_, err := c.Pool.Exec(ctx, "UPDATE calls SET recovered = true WHERE provider_call_id = ANY ($1)", []string{c.northAnswered.ID, c.southAnswered.ID})
	must(err)
	for _, incident := range []insightdb.IncidentAddParams{
		{Code: "downtime", SiteID: c.north.ID, StartedAt: *ago(55), EndedAt: ago(25), Message: "One site."},
		{Code: "database", StartedAt: *ago(49), EndedAt: ago(25), Message: "From the middle of a call."},
		{Code: "feed_gap", SourceID: 9, StartedAt: *ago(56), EndedAt: ago(25), Message: "Another source."},
		{Code: "silence", SiteID: c.north.ID, StartedAt: *ago(45), EndedAt: ago(35), Message: "Between."},
		{Code: "backlog_age", StartedAt: *ago(57), EndedAt: ago(25), Message: "Only held up."},
	} {
		must(insightdb.New(c.Pool).IncidentAdd(ctx, incident))
	}
	c.admin.wantText("/status", "Tue 3 Mar 11:05:00 Downtime Tue 3 Mar 11:35:00 after 30 min 1 call So far One site. Northside",
		"2 calls So far From the middle", "None Not swept in full Another source", "None Not swept in full Between", "Does not apply Only held up")

	_, err = c.Pool.Exec(ctx, "UPDATE sources SET created_at = $1", ago(120))
	must(err)
	must(ingestdb.New(c.Pool).ReconciliationBegin(ctx, 1))
	must(ingestdb.New(c.Pool).SweepReached(ctx, ingestdb.SweepReachedParams{SourceID: 1, FromAt: *ago(120), SweptTo: *ago(15)}))
	c.admin.wantText("/status", "0 calls Swept in full Between", "1 call So far One site")
	// A backfill that listed nothing may only show that the provider has forgotten.
	must(ingestdb.New(c.Pool).SweepAdd(ctx, ingestdb.SweepAddParams{SourceID: 1, Cause: "backfill", StartedAt: clinicNoon, FinishedAt: clinicNoon, FromAt: *ago(120), ToAt: *ago(40)}))
	c.admin.wantText("/status", "None Not swept in full Between")

	for day := range 20 {
		must(insightdb.New(c.Pool).IncidentAdd(ctx, insightdb.IncidentAddParams{Code: "disk", StartedAt: *ago(1440 * (day + 1)), EndedAt: ago(1440*(day+1) - 1), Message: "Long ago."}))
	}
	c.admin.wantText("/status", "Older")
	if last := c.admin.wantText("/status?incidents=2", "Newer", "Wed 11 Feb 12:00:00"); strings.Contains(last, "Older") || strings.Contains(last, "One site") {
		t.Errorf("the last page: %s", last)
	}
}

func TestDeadEventsLeadToTheVault(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	_, err := c.Pool.Exec(t.Context(), "INSERT INTO pending (event_id, lane, queued_at, ready_at, size, attempts, last_error) VALUES (1, 2, now(), now(), 1, 5, '<b>odd')")
	if err != nil {
		t.Fatal(err)
	}
	page := c.admin.get("/status").body
	for _, link := range []string{"/vault/1", "/vault?state=dead"} {
		if !strings.Contains(page, `href="`+link+`"`) {
			t.Errorf("no link to %s", link)
		}
		c.admin.wantText(link, "<b>odd")
	}
}

func TestAReasonAboutASourceLeadsToItsPage(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	wantStatus(t, "an unsigned delivery", stranger(t, c.App).post("/hooks/twilio/main", formOf("CallSid", "CA1")), http.StatusForbidden)
	apptest.Eventually(t, "the link", func() bool {
		return strings.Contains(c.admin.get("/status").body, `<a href="/settings/sources/main">Open source main</a>`)
	})
}
