package server_test

import (
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func init() {
	const page = " /settings/sites/{site}/alerts"
	leastRoles["GET"+page], leastRoles["POST"+page] = auth.Manager, auth.Manager
	siteForms["POST"+page] = func(target) url.Values { return url.Values{"callers": {"6"}} }
	mustShowOtherSites = append(mustShowOtherSites, "GET"+page)
}

func TestAManagerSetsASitesAlertsWithinBounds(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t)
	north, south := a.AddSite("north", "Northside"), a.AddSite("south", "Southgate")
	a.AddUser("south@clinic.example", auth.Staff, south)
	admin, manager := stranger(t, a).bearing(a.AddToken("it", auth.Admin)), stranger(t, a).bearing(a.AddToken("manager", auth.Manager, north))
	send := func(c client, form url.Values, status int, says string) string {
		t.Helper()
		r := c.post("/settings/sites/north/alerts", form)
		if r.status != status || !strings.Contains(html.UnescapeString(r.body), says) {
			t.Errorf("%v: status %d, want %d and %q", form, r.status, status, says)
		}
		return r.body
	}
	hook := alerttest.NewReceiver(t)
	send(manager, url.Values{"callers": {"six"}}, http.StatusBadRequest, "whole number")
	send(manager, url.Values{"wait": {"90"}}, http.StatusBadRequest, "1 to 55 minutes")
	send(manager, url.Values{"person": {"1"}}, http.StatusBadRequest, "only people who may see this site")
	for _, address := range []string{hook.URL, strings.Replace(hook.URL, "http://", "https://hooks.slack.com@", 1)} {
		send(manager, url.Values{"format": {"slack"}, "url": {address}, "action": {"test"}}, http.StatusBadRequest, "an admin can add any other")
	}
	if hook.Requests() != 0 {
		t.Error("a manager's address was called")
	}
	send(manager, url.Values{"callers": {"6"}, "nobody": {"1"}}, http.StatusOK, "reach nobody yet")

	send(admin, url.Values{"format": {"json"}, "url": {hook.URL}, "action": {"test"}}, http.StatusOK, "a test was sent")
	hook.Refuse(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "inner workings", http.StatusGone) })
	page := send(manager, url.Values{"format": {"json"}, "wait": {"5"}, "action": {"test"}}, http.StatusOK, "did not take it")
	if strings.Contains(page, "inner workings") || strings.Contains(page, alerttest.Secret) || strings.Contains(page, `name="person"`) {
		t.Error("the manager's page holds the receiver's words, its address, or another site's person")
	}
	if !strings.Contains(admin.get("/settings/sites/north/alerts").body, "inner workings") {
		t.Error("the admin is not told why the test failed")
	}
	if log := admin.get("/settings/audit").body; !strings.Contains(log, "site north: a wait of 5 min") || strings.Contains(log, alerttest.Secret) {
		t.Error("the audit log lacks the change, or holds the address")
	}
}

func TestAlertsReadEachSitesOwnOldestCallback(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.abandonNow(t, c.northAnswered.Line, "+13125550150")
	c.Settle()
	service, sites := callback.NewService(c.Pool, c.clock.Now), []practice.Site{c.north, c.south}
	open, err := service.Open(t.Context(), sites)
	if err != nil || len(open) != 1 {
		t.Fatalf("%d callers are owed: %v", len(open), err)
	}
	got, err := service.DueLists(t.Context(), sites)
	if diff := cmp.Diff(map[int32]callback.DueList{c.north.ID: {Count: 1, OldestSince: open[0].Since()}, c.south.ID: {}}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
