package twiliosim_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

// shortCalls makes n calls a minute apart that each wait 5 to 25 s into the call, and end at 55 s.
func shortCalls(n int) []sim.Call {
	calls := make([]sim.Call, n)
	for i := range calls {
		calls[i] = sim.Call{
			ID: fmt.Sprint("CA", i), Line: "+12025550100", Patient: "+12015550143", Queue: "Reception", Outcome: call.Answered,
			Start: start.Add(time.Duration(i) * time.Minute), Menu: 5 * time.Second, Wait: 20 * time.Second, Talk: 30 * time.Second,
		}
	}
	return calls
}

func plainCarrier(o twiliosim.Options, age time.Duration, calls int) *twiliosim.Carrier {
	o.Token, o.Plain, o.Now = "token", true, func() time.Time { return start.Add(age) }
	c := twiliosim.NewCarrier(o)
	c.Place(shortCalls(calls)...)
	return c
}

func TestRetriesFollowTheOverrides(t *testing.T) {
	const hangs = 0
	for _, c := range []struct {
		fragment     string
		status, want int
	}{
		{"", 503, 1}, {"#rp=5xx", 503, 2}, {"#rc=3&rp=ct,rt,5xx", 503, 4}, {"#rc=3&rp=ct,rt,5xx", 403, 1},
		{"#rc=2&rp=all", 403, 3}, {"#rc=0&rp=all", 503, 1}, {"#rc=9&rp=all", 503, 2}, {"#rc=3&rp=all", 204, 1},
		{"#rt=100", hangs, 1}, {"#rc=2&rp=rt&rt=100", hangs, 3},
	} {
		arrived := make(chan struct{}, 10)
		hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrived <- struct{}{}
			_, _ = io.Copy(io.Discard, r.Body)
			if c.status == hangs {
				<-r.Context().Done()
				return
			}
			w.WriteHeader(c.status)
		}))
		carrier := plainCarrier(twiliosim.Options{URL: hook.URL + "/h" + c.fragment}, time.Hour, 1)
		carrier.Deliver(t.Context())
		carrier.Deliver(t.Context())
		for range c.want {
			<-arrived
		}
		if hook.Close(); len(arrived) > 0 {
			t.Errorf("%q against %d: %d attempts, want %d", c.fragment, c.status, c.want+len(arrived), c.want)
		}
	}
}

func TestFailedConnectionIsRetriedOnce(t *testing.T) {
	var connections atomic.Int32
	hook := httptest.NewUnstartedServer(http.NotFoundHandler())
	hook.Listener = countedListener{hook.Listener, &connections}
	hook.Start()
	defer hook.Close()
	// It speaks no TLS, so the handshake fails.
	plainCarrier(twiliosim.Options{URL: "https://" + hook.Listener.Addr().String()}, time.Hour, 1).Deliver(t.Context())
	if n := connections.Load(); n != 2 {
		t.Errorf("%d connections, want 2", n)
	}
}

type countedListener struct {
	net.Listener
	accepted *atomic.Int32
}

func (l countedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted.Add(1)
	}
	return conn, err
}

var accountPath = "/2010-04-01/Accounts/" + twiliosim.AccountSID()

func get(c *twiliosim.Carrier, w http.ResponseWriter, target, secret string) {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	r.SetBasicAuth(twiliosim.AccountSID(), secret)
	c.ServeHTTP(w, r)
}

// listCalls follows every page, and returns the SIDs in order.
func listCalls(t *testing.T, c *twiliosim.Carrier, query string) (sids []string) {
	t.Helper()
	for link := accountPath + "/Calls.json?PageSize=2&" + query; link != ""; {
		var page struct {
			Calls []struct{ SID, Duration string }
			Next  string `json:"next_page_uri"`
		}
		w := httptest.NewRecorder()
		get(c, w, link, "token")
		if err := json.Unmarshal(w.Body.Bytes(), &page); err != nil || w.Code != http.StatusOK {
			t.Fatalf("%s: status %d, %v", link, w.Code, err)
		}
		for _, row := range page.Calls {
			sids = append(sids, row.SID)
		}
		link = page.Next
	}
	return sids
}

func TestListsFollowTheClockTheFiltersAndTheSwitches(t *testing.T) {
	contrary := twiliosim.Options{Switches: twiliosim.Contrary()}
	for _, c := range []struct {
		options twiliosim.Options
		query   string
		want    []string
	}{
		{query: "", want: []string{"CA3", "CA2", "CA1", "CA0"}},
		{query: "Status=in-progress", want: []string{"CA3"}},
		{query: "StartTime%3E=2026-03-03T15:02:00Z", want: []string{"CA3", "CA2"}},
		{query: "StartTime%3C=2026-03-03T15:02:00Z", want: []string{"CA1", "CA0"}},
		{query: "EndTime%3E=2026-03-03T15:01:30Z", want: []string{"CA2", "CA1"}},
		{query: "StartTime=2026-03-02"},
		{options: twiliosim.Options{Lag: 2 * time.Minute}, want: []string{"CA1", "CA0"}},
		{options: contrary, query: "StartTime%3E=2026-03-03T15:02:00Z", want: []string{"CA0", "CA1", "CA2"}},
		{options: contrary, query: "StartTime%3C=2026-03-03T15:02:00Z"},
		{options: contrary, query: "Status=in-progress", want: []string{"CA3"}},
	} {
		if got := listCalls(t, plainCarrier(c.options, 190*time.Second, 20_000), c.query); !slices.Equal(got, c.want) {
			t.Errorf("%q with %+v: got %v, want %v", c.query, c.options, got, c.want)
		}
	}
}

// slowReader is a client that makes another request before it takes its answer.
type slowReader struct {
	http.ResponseWriter
	meanwhile func()
}

func (s slowReader) WriteHeader(int) { s.meanwhile() }

func TestAPIRefusesStrangersAndCrowds(t *testing.T) {
	c := plainCarrier(twiliosim.Options{Concurrency: 1}, time.Hour, 1)
	stranger, second := httptest.NewRecorder(), httptest.NewRecorder()
	get(c, stranger, accountPath+"/Calls.json", "another token")
	get(c, slowReader{httptest.NewRecorder(), func() { get(c, second, accountPath+"/Queues.json", "token") }}, accountPath+"/Calls.json", "token")
	if stranger.Code != http.StatusUnauthorized || second.Code != http.StatusTooManyRequests || c.Breaches() != 1 {
		t.Errorf("statuses %d and %d, with %d breaches", stranger.Code, second.Code, c.Breaches())
	}
}
