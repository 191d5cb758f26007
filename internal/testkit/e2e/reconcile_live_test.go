package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
)

func TestAProbeTakesAnAnsweredCallerOffTheBoard(t *testing.T) {
	t.Parallel()
	for _, kind := range []carrierKind{twilioKind(twiliosim.Options{}), telnyxKind(telnyxsim.Options{}, ""), ringCentralKind(ringcentralsim.Options{})} {
		t.Run(kind.provider, func(t *testing.T) {
			t.Parallel()
			opens, north := monday.Add(9*time.Hour), carrierSites["north"]
			w := openWorld(t, kind, opens)
			c := sim.Call{
				ID: "CA0123456789abcdef0123456789abcdef", Line: north.Line, Patient: "+13015550142", Queue: north.Queue, Agent: north.Staff[0],
				Start: opens.Add(20 * time.Second), Menu: 5 * time.Second, Wait: 20 * time.Second, Talk: 3 * time.Minute, Outcome: call.Answered,
			}
			w.carrier.Place(c)
			w.carrier.SetFaults(sim.Faults{Lost: func(_ sim.Call, due time.Time) bool { return due.After(c.WaitEnd().Add(-5 * time.Second)) }})
			for _, stage := range []struct {
				at    time.Time
				state call.State
			}{{c.WaitEnd(), call.StateWaiting}, {c.WaitEnd().Add(time.Minute), call.StateTalking}} {
				w.runUntil(stage.at, 15*time.Second, nil)
				if got := w.callsByID()[c.ID]; got.State != stage.state {
					t.Fatalf("want %s, and we hold %+v", stage.state, got)
				}
			}
			w.runUntil(opens.Add(25*time.Minute), 5*time.Minute, nil)
			if unknown := w.checkAgainst([]sim.Call{c}); unknown > 0 || w.carrier.Breaches() > 0 {
				t.Errorf("%d unknown, %d breaches", unknown, w.carrier.Breaches())
			}
		})
	}
}

func TestATeXMLCallIsOneCallWithoutItsLastCallback(t *testing.T) {
	t.Parallel()
	opens, line := monday.Add(9*time.Hour), carrierSites["north"].Line
	var ended atomic.Bool
	var w *world
	w = openWorld(t, telnyxKind(telnyxsim.Options{}, telnyxsim.ConnectionID).intercept(func(reply http.ResponseWriter, r *http.Request) bool {
		rows, query := "", r.URL.Query()
		switch {
		case strings.HasSuffix(r.URL.Path, "/active_calls") && !ended.Load():
			rows = fmt.Sprintf(`{"call_control_id":"v3:leg","call_session_id":"session","call_duration":%d}`, w.clock.Now().Sub(opens)/time.Second-1)
		case strings.HasSuffix(r.URL.Path, "/detail_records") && ended.Load():
			// Only one of the two types of row names the CallSid.
			id := map[string]string{"sip-trunking": `"call_control_id":"v3:leg",`}[query.Get("filter[record_type]")]
			rows = fmt.Sprintf(`{%s"id":"1","telnyx_session_id":"session","connection_id":%q,"direction":"inbound","cli":"+13015550142","cld":%q,
				"started_at":"2026-03-02T09:00:00Z","answered_at":"2026-03-02T09:00:01Z","finished_at":"2026-03-02T09:02:00Z"}`, id, telnyxsim.ConnectionID, line)
		}
		_, _ = io.WriteString(reply, `{"data":[`+rows+`],"meta":{"total_pages":1}}`)
		return true
	}), opens)

	body := url.Values{
		"CallSid": {"v3:leg"}, "From": {"+13015550142"}, "To": {line}, "CallStatus": {"ringing"},
		"CallbackSource": {"call-progress-events"}, "Timestamp": {opens.Format(time.RFC3339)},
	}.Encode()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.source.HookURL(w.Address), strings.NewReader(body))
	w.must(err)
	stamp := fmt.Sprint(opens.Unix())
	request.Header.Set("Telnyx-Timestamp", stamp)
	request.Header.Set("Telnyx-Signature-Ed25519", base64.StdEncoding.EncodeToString(ed25519.Sign(telnyxsim.Key("old"), []byte(stamp+"|"+body))))
	reply, err := http.DefaultClient.Do(request)
	w.must(err)
	w.must(reply.Body.Close())

	w.clock.Advance(time.Second)
	w.runUntil(opens.Add(2*time.Minute), 30*time.Second, func(v trust.Verdict) {
		if v.AnyStale() {
			t.Errorf("stale while a reported call goes on: %+v", v.Reasons)
		}
	})
	ended.Store(true)
	w.runUntil(opens.Add(12*time.Minute), 2*time.Minute, nil)
	if calls := w.Calls(); len(calls) != 1 || calls[0].ProviderCallID != "v3:leg" || !calls[0].Settled || !calls[0].EndedAt.Equal(opens.Add(2*time.Minute)) {
		t.Errorf("we hold %+v", calls)
	}
}
