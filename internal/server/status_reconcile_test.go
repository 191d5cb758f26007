package server_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/testkit/apptest"
)

var markup = regexp.MustCompile(`<[^>]*>`)

// wantText checks a page's words, with its markup taken for spaces.
func (c client) wantText(path string, phrases ...string) string {
	c.t.Helper()
	text := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(c.get(path).body, " "))), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			c.t.Errorf("%s lacks %q: %s", path, phrase, text)
		}
	}
	return text
}

func TestStatusSaysHowReconciliationStands(t *testing.T) {
	t.Parallel()
	// Nothing reconciles, so the page shows just what the test stores and no request is made.
	a := apptest.Start(t, apptest.NewClock(clinicNoon).Use, func(c *app.Config) { c.ReconcileByHand = true })
	a.AddSite("north", "Northside")
	a.AddSource("bare", "twilio", "token")
	a.AddSource("billing", "stripe", "whsec_secret")
	src := a.AddSourceWith("phones", "ringcentral", source.Credentials{
		Secrets: []string{"token"}, API: provider.API{URL: a.Address, User: "id", Secret: "secret", JWT: "jwt"},
	})
	admin := stranger(t, a).bearing(a.AddToken("admin", auth.Admin))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, q, ago := t.Context(), a.Pool, func(minutes int) time.Time { return clinicNoon.Add(-time.Duration(minutes) * time.Minute) }
	must(ingestdb.New(q).ReconciliationBegin(ctx, src.ID))
	must(ingestdb.New(q).SweepReached(ctx, ingestdb.SweepReachedParams{SourceID: src.ID, SweptTo: ago(2), FromAt: clinicNoon.AddDate(0, 0, -21)}))
	must(ingestdb.New(q).TaskResult(ctx, ingestdb.TaskResultParams{SourceID: src.ID, Task: "probe", Error: "it answered 503"}))
	must(ingestdb.New(q).SubscriptionSet(ctx, ingestdb.SubscriptionSetParams{
		SourceID: src.ID, ProviderID: "1", ExpiresAt: ago(-60), LapsedAt: ago(30), LapseReason: "blacklisted", RestoredAt: ago(29),
	}))
	for week := range 3 {
		to := clinicNoon.AddDate(0, 0, -7*week)
		must(ingestdb.New(q).SweepAdd(ctx, ingestdb.SweepAddParams{SourceID: src.ID, Cause: "backfill", StartedAt: ago(50 - week), FromAt: to.AddDate(0, 0, -7), ToAt: to}))
	}
	must(ingestdb.New(q).SweepAdd(ctx, ingestdb.SweepAddParams{SourceID: src.ID, Cause: "lapse", StartedAt: ago(29), FromAt: ago(90), ToAt: ago(29), Recovered: 14, Corrected: 3}))
	must(ingestdb.New(q).SweepAdd(ctx, ingestdb.SweepAddParams{SourceID: src.ID, Cause: "backfill", StartedAt: ago(9), FromAt: ago(90), ToAt: ago(9), Error: "it answered 500"}))

	admin.wantText("/status",
		"bare Twilio No API credentials", "callvault source change bare --api-account", "billing Stripe Custody only",
		"Swept to Tue 3 Mar 11:58:00", "History read back to Tue 10 Feb", "The last probe failed: it answered 503.",
		"Active Expires Tue 3 Mar 13:00", "Last lapse Tue 3 Mar 11:30:00 Restored Tue 3 Mar 11:31:00. Reason: blacklisted",
		"Subscription lapsed Tue 3 Mar 10:30 to 11:31 14 recovered, 3 corrected", "It failed: it answered 500.",
		"Backfill, 3 in a row Tue 10 Feb to Tue 3 Mar 0 recovered",
	)

	for _, form := range []url.Values{{"source": {"bare"}, "back": {"day"}}, {"source": {"none"}, "back": {"day"}}, {"source": {"phones"}, "back": {"year"}}} {
		if status := admin.post("/status/sweep", form).status; status != http.StatusBadRequest {
			t.Errorf("%v: got %d, want 400", form, status)
		}
	}
	if status := admin.post("/status/sweep", url.Values{"source": {"phones"}, "back": {"week"}}).status; status != http.StatusSeeOther {
		t.Errorf("asking for a sweep: got %d", status)
	}
	state, err := ingestdb.New(q).ReconciliationGet(ctx, src.ID)
	must(err)
	if diff := cmp.Diff(clinicNoon.AddDate(0, 0, -7), postgres.OrZero(state.WantedFrom)); diff != "" || state.WantedCause != string(reconcile.Manual) {
		t.Errorf("a sweep is wanted for the cause %q\n%s", state.WantedCause, diff)
	}
	admin.wantText("/status", "A sweep has been asked for")
}

func TestACallWithOnlyWebhooksTellsItsAnswerOnce(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	text := c.admin.wantText("/calls/"+recordID(c.northAnswered), "Joined the Reception queue", "Answered by Priya", "Call ended")
	for _, unwanted := range []string{"Put through", "Finished with", "Provider’s record", "From a sweep"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("the page says %q: %s", unwanted, text)
		}
	}
}
