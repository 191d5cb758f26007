package ringcentral_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
)

// hurried is a limiter that never waits, but moves the clock as if it had.
type hurried struct{ clock *apptest.Clock }

func (hurried) Wait(context.Context, rest.Limit) error { return nil }

func (h hurried) Hold(_ context.Context, _ rest.Limit, d time.Duration) error {
	h.clock.Advance(d)
	return nil
}

// rig is an account connected to a simulated RingCentral.
type rig struct {
	provider.Account
	t       *testing.T
	clock   *apptest.Clock
	carrier *ringcentralsim.Carrier
	// intercept, if set, may answer a request in the carrier's place.
	intercept func(http.ResponseWriter, *http.Request) bool
}

var desk = sim.Site{Line: pt.Line, Queue: "Front Desk", Staff: []string{"Desk 1", "Desk 2"}}

func connect(t *testing.T, o ringcentralsim.Options) *rig {
	t.Helper()
	r := &rig{t: t, clock: apptest.NewClock(pt.Start)}
	o.ClientID, o.ClientSecret, o.JWT, o.Now = "client", "secret", "jwt", r.clock.Now
	o.Sites, o.ReplyLimit = []sim.Office{{Site: desk, Name: "Northside", Zone: "America/New_York"}}, time.Minute
	r.carrier = ringcentralsim.NewCarrier(o)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if r.intercept == nil || !r.intercept(w, req) {
			r.carrier.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(api.Close)
	var err error
	r.Account, err = ringcentral.Provider{}.Connect(
		provider.API{URL: api.URL, User: "client", Secret: "secret", JWT: "jwt"}, rest.Env{Limiter: hurried{r.clock}, Now: r.clock.Now})
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// answer makes every request whose path ends so get this reply.
func (r *rig) answer(suffix string, status int, body string) {
	r.intercept = func(w http.ResponseWriter, req *http.Request) bool {
		if !strings.HasSuffix(req.URL.Path, suffix) {
			return false
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
		return true
	}
}

func (r *rig) sweep(from, to time.Time) (all []provider.Record, err error) {
	err = r.Sweep(r.t.Context(), provider.Window{From: from, To: to}, func(page []provider.Record) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}

func TestConnectNamesTheMissingFlag(t *testing.T) {
	for flag, api := range map[string]provider.API{
		"--api-user":    {Secret: "s", JWT: "j"},
		"--api-secret":  {User: "u", JWT: "j"},
		"--api-jwt":     {User: "u", Secret: "s"},
		"--api-account": {User: "u", Secret: "s", JWT: "j", Account: "../7000"},
		"--api-url":     {User: "u", Secret: "s", JWT: "j", URL: "nowhere"},
	} {
		if _, err := (ringcentral.Provider{}).Connect(api, rest.Env{}); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: %v", flag, err)
		}
	}
}

func TestRequestsShareOneToken(t *testing.T) {
	r := connect(t, ringcentralsim.Options{})
	for grants, before := range []func(){func() {}, r.carrier.EndSessions, func() { r.clock.Advance(time.Hour) }} {
		before()
		var running sync.WaitGroup
		for range 4 {
			running.Go(func() {
				if _, err := r.Recent(t.Context(), r.clock.Now()); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		if got := r.carrier.Requests("Auth"); got != grants+1 {
			t.Fatalf("%d grants, want %d", got, grants+1)
		}
	}

	r.answer("/active-calls", http.StatusUnauthorized, `{"errorCode":"OAU-213"}`)
	if _, err := r.Recent(t.Context(), r.clock.Now()); rest.Status(err) != http.StatusUnauthorized || r.carrier.Requests("Auth") != 4 {
		t.Errorf("%d grants, and then %v", r.carrier.Requests("Auth"), err)
	}
}

func TestSweepListsEachCallOnce(t *testing.T) {
	for name, o := range map[string]ringcentralsim.Options{"Usual": {}, "Contrary": ringcentralsim.Options{}.Contrary()} {
		t.Run(name, func(t *testing.T) {
			o.PageLimit = 3 // which parts the halves of some RingOuts, and meets the rate limit
			r := connect(t, o)
			end := pt.Start.Add(time.Hour)
			truth := sim.NewDesk(desk, 1).Calls(pt.Start.Add(-time.Hour), end.Add(time.Hour), func(time.Time) float64 { return 90 })
			r.carrier.Place(truth...)
			r.clock.Advance(3 * time.Hour)
			records, err := r.sweep(pt.Start, end)
			r.must(err)

			want := map[string]call.Outcome{}
			for _, c := range truth {
				if !c.Start.Before(pt.Start) && !c.Start.After(end) {
					want[c.ID] = c.Outcome
				}
				if want[c.ID] == call.Menu {
					want[c.ID] = call.Unknown
				}
			}
			got := map[string]call.Outcome{}
			for _, c := range foldAll(t, directory{}, nil, records...) {
				got[c.ProviderCallID] = c.Outcome
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestSweepFailsOnWhatIsNoList(t *testing.T) {
	for _, reply := range []struct {
		status     int
		body, want string
	}{
		{200, `{}`, "documented form"},
		{200, `<html>`, "documented form"},
		{200, `{"records":[],"navigation":{"nextPage":{"uri":"/again/call-log"}}}`, "documented form"},
		{503, ``, "503"},
		{403, `{"errorCode":"InsufficientPermissions","message":"` + patient + `","errors":[{"errorCode":"CMN-401","permissionName":"ReadCallLog"}]}`, "lacks the scope ReadCallLog"},
	} {
		r := connect(t, ringcentralsim.Options{})
		r.answer("/call-log", reply.status, reply.body)
		_, err := r.sweep(pt.Start.Add(-time.Hour), pt.Start)
		if err == nil || !strings.Contains(err.Error(), reply.want) || strings.Contains(err.Error(), patient) {
			t.Errorf("%d %s: %v", reply.status, reply.body, err)
		}
	}
}

func TestRecentReadsTheLogOnlyWhenItMust(t *testing.T) {
	r := connect(t, ringcentralsim.Options{})
	for id, ago := range map[string]time.Duration{"live": 20 * time.Second, "just ended": 90 * time.Second, "ended": 5 * time.Minute, "old": 20 * time.Minute} {
		r.carrier.Place(sim.Call{ID: id, Line: pt.Line, Queue: desk.Queue, Start: pt.Start.Add(-ago), Wait: time.Minute, Outcome: call.Abandoned})
	}
	for _, test := range []struct {
		back     time.Duration
		requests int
		want     []string
	}{{90 * time.Second, 1, []string{"just ended", "live"}}, {10 * time.Minute, 3, []string{"ended", "just ended", "live"}}} {
		records, err := r.Recent(t.Context(), pt.Start.Add(-test.back))
		r.must(err)
		var got []string
		for _, c := range foldAll(t, directory{}, nil, records...) {
			got = append(got, c.ProviderCallID)
		}
		if slices.Sort(got); !slices.Equal(got, test.want) || r.carrier.Requests("Heavy") != test.requests {
			t.Errorf("%v back: %q after %d requests", test.back, got, r.carrier.Requests("Heavy"))
		}
	}
}

func TestDirectory(t *testing.T) {
	for _, single := range []bool{false, true} {
		r := connect(t, ringcentralsim.Options{SingleSite: single, PageLimit: 2})
		entries, err := r.Account.(provider.Lister).Directory(t.Context())
		r.must(err)
		got := map[string]call.ExtensionKind{}
		for _, e := range entries {
			if got[e.Name] = e.Kind; single != (e.Site+e.Zone == "") || !single && e.Site+" "+e.Zone != "Northside America/New_York" {
				t.Errorf("single site %t: %+v", single, e)
			}
		}
		want := map[string]call.ExtensionKind{
			"Desk 1": call.PersonExtension, "Desk 2": call.PersonExtension, "Front Desk": call.QueueExtension, "Greeting " + pt.Line: call.SystemExtension,
		}
		if !cmp.Equal(want, got) || len(entries) != len(want) || entries[0].ID != ringcentralsim.StaffID("Desk 1") {
			t.Errorf("single site %t: %+v", single, entries)
		}
	}
}
