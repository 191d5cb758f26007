package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/settings/setup"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

// submit sends one of the settings' forms, and wants these words on the page that it leads to.
func (w *world) submit(token, path string, form url.Values, words string) {
	w.t.Helper()
	req, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.Address+path, strings.NewReader(form.Encode()))
	w.must(err)
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	reply, err := http.DefaultClient.Do(req)
	w.must(err)
	defer func() { _ = reply.Body.Close() }()
	page, err := io.ReadAll(reply.Body)
	w.must(err)
	if !strings.Contains(string(page), words) {
		w.t.Fatalf("%s: status %d without %q: %s", path, reply.StatusCode, words, page)
	}
}

func TestEachProviderIsConnectedByFormAndOffersOnlyThePracticesOwnNumbers(t *testing.T) {
	t.Parallel()
	for _, kind := range []carrierKind{
		twilioKind(twiliosim.Options{}), telnyxKind(telnyxsim.Options{}, ""), ringCentralKind(ringcentralsim.Options{SingleSite: true}),
	} {
		t.Run(kind.provider, func(t *testing.T) {
			t.Parallel()
			testConnectingByForm(t, kind)
		})
	}
}

func testConnectingByForm(t *testing.T, kind carrierKind) {
	opens := monday.Add(9 * time.Hour)
	w := &world{t: t, clock: apptest.NewClock(opens)}
	w.App = apptest.Start(t, w.clock.Use, func(c *app.Config) { c.ReconcileByHand, c.Workers = true, 1 })
	w.AddSite("only", "The only site")
	api := httptest.NewUnstartedServer(nil)
	carrier, credentials := kind.open(w.clock.Now, w.Address+"/hooks/"+kind.provider+"/main", "http://"+api.Listener.Addr().String())
	w.carrier, api.Config.Handler = carrier, carrier
	api.Start()
	defer api.Close()
	defer w.Stop()

	token, held := w.AddToken("admin", auth.Admin), credentials.API
	form := url.Values{
		"name": {"main"}, "secret": credentials.Secrets[:1],
		"api-url": {held.URL}, "api-account": {held.Account}, "api-user": {held.User}, "api-secret": {"KEY-mistyped"}, "api-jwt": {held.JWT},
	}
	w.submit(token, "/settings/add-source/"+kind.provider, form, "Waiting for your first call")
	w.submit(token, "/settings/sources/main/test", nil, "The test failed")
	form.Set("api-secret", held.Secret)
	w.submit(token, "/settings/sources/main/credentials", form, "The source was saved")
	w.submit(token, "/settings/sources/main/test", nil, "The test passed")
	for _, secret := range credentials.Secrets[1:] {
		w.submit(token, "/settings/sources/main/secrets", url.Values{"secret": {secret}}, "accepted beside the old")
	}

	truth := w.place(opens.Add(2*time.Minute), opens.Add(22*time.Minute), steady(60))
	w.runUntil(opens.Add(45*time.Minute), 3*time.Minute, nil)
	directory, err := w.Directory(t.Context())
	w.must(err)
	offers, err := setup.Offers(t.Context(), w.Pool, directory, w.clock.Now())
	w.must(err)
	var offered []string
	mapping := url.Values{}
	for _, offer := range offers {
		offered = append(offered, offer.Value)
		mapping.Set(offer.String(), "only")
	}
	outbound := 0
	for _, c := range truth {
		if c.Outbound {
			outbound++
		}
		if !c.Outbound && !slices.Contains(offered, c.Line) || c.Patient != "" && strings.Contains(strings.Join(offered, " "), c.Patient[2:]) {
			t.Fatalf("offered %v, given %+v", offered, c)
		}
	}
	if outbound == 0 {
		t.Fatal("no patient was rung, which proves little")
	}

	w.submit(token, "/settings/numbers/seen", mapping, "Calls that had no site are moving")
	apptest.Eventually(t, "every inbound call to find its site", func() bool {
		return !slices.ContainsFunc(w.Calls(), func(c report.Record) bool { return c.Direction == call.Inbound && c.SiteID == call.Unassigned })
	})
}

func TestAClosedSiteIsNotPolled(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, twilioKind(twiliosim.Options{Plain: true}), opens)
	closure, err := practice.ParseClosure("2026-03-02", "", "", "09:02")
	w.must(err)
	closure.Reason = "Training"
	w.Change(func(e *practice.Editor) error { return e.AddClosure(t.Context(), closure) })
	w.place(opens, opens.Add(4*time.Minute), steady(240))

	// Such a number reports a call only at hang-up, so nothing but a poll finds a caller in its queue.
	waitedBy := func(end time.Time) (waited bool) {
		for w.clock.Now().Before(end) {
			w.step(10 * time.Second)
			for _, c := range w.Calls() {
				waited = waited || c.State == call.StateWaiting && c.Queue != ""
			}
		}
		return waited
	}
	if closed, open := waitedBy(opens.Add(2*time.Minute)), waitedBy(opens.Add(4*time.Minute)); closed || !open {
		t.Errorf("callers were seen queueing: while closed %t, once open %t", closed, open)
	}
}
