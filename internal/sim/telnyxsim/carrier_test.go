package telnyxsim

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

var start = time.Date(2026, 3, 2, 15, 0, 0, 0, time.UTC)

func queued(id string, at time.Time) sim.Call {
	return sim.Call{
		ID: id, Line: "+12025550100", Patient: "+12025550142", Queue: "front", Start: at,
		Menu: 10 * time.Second, Wait: 42 * time.Second, Talk: 3 * time.Minute, Outcome: call.Answered,
	}
}

// rig is a carrier on a clock that the test moves.
type rig struct {
	*Carrier
	t   *testing.T
	now time.Time
}

func newRig(t *testing.T, o Options) *rig {
	r := &rig{t: t, now: start}
	o.PrivateKey, o.APIKey, o.Now = Key("test"), "KEY01", func() time.Time { return r.now }
	r.Carrier = NewCarrier(o)
	return r
}

func (r *rig) get(target string) (status int, p page[json.RawMessage]) {
	r.t.Helper()
	req, res := httptest.NewRequest(http.MethodGet, "/v2/"+target, nil), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer KEY01")
	r.ServeHTTP(res, req)
	if err := json.Unmarshal(res.Body.Bytes(), &p); err != nil {
		r.t.Fatalf("%s: %v", target, err)
	}
	return res.Code, p
}

func (r *rig) wantRows(target string, want int) {
	r.t.Helper()
	if status, p := r.get(target); status != http.StatusOK || len(p.Data) != want {
		r.t.Errorf("%s at %v: status %d with %d rows, want %d", target, r.now.Sub(start), status, len(p.Data), want)
	}
}

func TestSignatureVector(t *testing.T) {
	seed := make([]byte, ed25519.SeedSize)
	for i := range seed {
		seed[i] = byte(i)
	}
	key := ed25519.NewKeyFromSeed(seed)
	if got := PublicKey(key); got != "A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=" {
		t.Errorf("public key %s", got)
	}
	const want = "mHmrWaF8m5Pf3kkQVLQz7wMLVhe3eufFN/OLDeHvQPyswZeX5pUb/c5IEms0CrQG/eHxb5aZ9gNroDpo1nxDCw=="
	if got := Sign(key, "1772463600", []byte(`{"data":{"id":"e1"}}`)); got != want {
		t.Errorf("signature %s", got)
	}
}

func TestDeliveryRules(t *testing.T) {
	const silent = 0
	for status, want := range map[int][]string{
		http.StatusOK:                 {"/main 1"},
		http.StatusForbidden:          {"/main 1", "/spare 2"},
		http.StatusTooManyRequests:    {"/main 1", "/main 2", "/spare 3"},
		http.StatusServiceUnavailable: {"/main 1", "/main 2", "/spare 3"},
		silent:                        {"/main 1", "/main 2", "/spare 3"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var got, ids []string
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				body, _ := io.ReadAll(req.Body)
				signature, _ := base64.StdEncoding.DecodeString(req.Header.Get("Telnyx-Signature-Ed25519"))
				signed := append([]byte(req.Header.Get("Telnyx-Timestamp")+"|"), body...)
				var e envelope
				if json.Unmarshal(body, &e) != nil || !ed25519.Verify(ed25519.PublicKey(Key("test")[32:]), signed, signature) {
					t.Errorf("unreadable or badly signed: %s", body)
				}
				mu.Lock()
				got, ids = append(got, fmt.Sprint(req.URL.Path, " ", e.Meta.Attempt)), append(ids, e.Data.ID)
				mu.Unlock()
				switch {
				case req.URL.Path == "/spare":
				case status == silent:
					<-req.Context().Done()
				default:
					w.WriteHeader(status)
				}
			}))
			defer server.Close()

			r := newRig(t, Options{Account: Account{URL: server.URL + "/main"}, FailoverURL: server.URL + "/spare", RetryDelay: time.Millisecond})
			r.Place(queued("one", start))
			for range 4 {
				r.Deliver(t.Context())
				r.now = r.now.Add(time.Millisecond)
			}
			mu.Lock()
			defer mu.Unlock()
			if !slices.Equal(got, want) || len(slices.Compact(ids)) != 1 {
				t.Errorf("tried %v under ids %v, want %v under one", got, ids, want)
			}
			r.wantRows("webhook_deliveries?filter[status][eq]=delivered", 1)
		})
	}
}

func TestLostEventsAreListedAsFailed(t *testing.T) {
	for unlisted, want := range []int{len(Account{}.Webhooks(queued("one", start))), 0} {
		r := newRig(t, Options{Unlisted: float64(unlisted)})
		r.SetFaults(sim.Faults{Drop: 1})
		r.Place(queued("one", start))
		r.now = start.Add(time.Hour)
		r.Deliver(t.Context())
		r.wantRows("webhook_deliveries?filter[status][eq]=failed", want)
		r.wantRows("webhook_deliveries?filter[status][eq]=delivered", 0)
	}
}

func TestTheRecordFollowsTheClock(t *testing.T) {
	r, c := newRig(t, Options{}), queued("one", start)
	r.Place(c)
	const active = "connections/" + ConnectionID + "/active_calls"

	r.now = c.WaitStart()
	r.wantRows(active, 1)
	r.wantRows("queues/front/calls", 1)
	r.wantRows("call_events?filter[application_session_id]=one", 0)

	r.now = c.WaitEnd()
	r.wantRows(active, 2)
	r.wantRows(active+"?page[limit]=1", 1)
	r.wantRows("call_events?filter[application_session_id]=one", 4)
	r.wantRows("call_events?filter[call_session_id]=another", 4)
	if status, _ := r.get("queues/front"); status != http.StatusNotFound {
		t.Errorf("an empty queue: status %d", status)
	}

	for minutes, want := range [][2]int{{0, 0}, {2, 0}, {2, 2}} {
		r.now = c.End().Add(time.Duration(minutes) * time.Minute)
		r.wantRows(active, 0)
		r.wantRows("detail_records?filter[record_type]=sip-trunking", want[0])
		r.wantRows("detail_records?filter[record_type]=call-control", want[1])
	}
}

func TestAWrongFieldIsRefusedOrFindsNothing(t *testing.T) {
	for empty, want := range map[bool]int{false: http.StatusBadRequest, true: http.StatusOK} {
		r := newRig(t, Options{WrongFieldIsEmpty: empty})
		r.Place(queued("one", start.Add(-time.Hour)))
		if status, p := r.get("detail_records?filter[record_type]=sip-trunking&filter[created_at][gte]=2026-03-01"); status != want || len(p.Data) > 0 {
			t.Errorf("status %d with %d rows, want %d with none", status, len(p.Data), want)
		}
	}
}

func TestManyCallsComeFiftyAPageAndFortyPagesAMinute(t *testing.T) {
	r := newRig(t, Options{})
	const calls = 20_000
	for i := range calls {
		r.Place(queued(fmt.Sprint(i), start.Add(time.Duration(i-calls-60)*time.Minute)))
	}
	r.Deliver(t.Context())

	const target = "detail_records?filter[record_type]=call-control&page[size]=250"
	for range detailLimit {
		if _, p := r.get(target); len(p.Data) != 50 || p.Meta.TotalPages != 2*calls/50 {
			t.Fatalf("%d rows, %+v", len(p.Data), p.Meta)
		}
	}
	if status, _ := r.get(target); status != http.StatusTooManyRequests || r.Breaches() != 1 {
		t.Errorf("over the limit: status %d, %d breaches", status, r.Breaches())
	}
	r.now = r.now.Add(time.Minute)
	r.wantRows(target, 50)

	res := httptest.NewRecorder()
	if r.ServeHTTP(res, httptest.NewRequest(http.MethodGet, "/v2/"+target, nil)); res.Code != http.StatusUnauthorized {
		t.Errorf("without a key: status %d", res.Code)
	}
}
