package twilio_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestConnectNamesTheWrongFlag(t *testing.T) {
	sid := twiliosim.AccountSID()
	for flag, api := range map[string]provider.API{
		"--api-account": {Account: "AC../other", Secret: "s"},
		"--api-user":    {Account: sid, User: "admin", Secret: "s"},
		"--api-secret":  {Account: sid},
		"--api-url":     {Account: sid, Secret: "s", URL: "api.twilio.com"},
	} {
		if _, err := (twilio.Provider{}).Connect(api, rest.Env{}); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("%s: error %v", flag, err)
		}
	}
}

func TestRecordAloneRebuildsTheWindowsCallsAndNoOthers(t *testing.T) {
	eitherWay(t, twiliosim.Options{Plain: true, MaxPageSize: 25}, func(t *testing.T, r *rig) {
		// It spans midnight, and has calls on either side.
		from, to := pt.Start.Add(8*time.Hour), pt.Start.Add(10*time.Hour)
		calls := traffic(from.Add(-time.Hour), to.Add(time.Hour))
		r.Place(calls...)
		r.clock.Set(to.Add(2 * time.Hour))
		r.sweep(from, to)
		for _, truth := range calls {
			if got := r.call(truth.ID); got.Outcome != "" && got.Outcome != call.Unknown && got.Outcome != truth.Outcome {
				t.Errorf("before its events, %+v reads %s", truth, got.Outcome)
			}
		}

		r.fetchDetails()
		for _, truth := range calls {
			got := r.call(truth.ID)
			if truth.Start.Before(from) || truth.Start.After(to) {
				if got.State != "" {
					t.Errorf("%+v is outside the window", truth)
				}
				continue
			}
			wait, talk := int32(truth.Wait.Seconds()), int32(truth.Talk.Seconds())
			if record := pt.RecordOf(got); got.Outcome != truth.Outcome || !got.StartedAt.Equal(truth.Start) || !got.EndedAt.Equal(truth.End()) ||
				got.Queue != truth.Queue || record.Talk != talk || record.Wait != wait && truth.Outcome != call.Menu {
				t.Errorf("%+v reads %+v", truth, record)
			}
		}
	})
}

func TestPricingDoesNotChangeARecord(t *testing.T) {
	eitherWay(t, twiliosim.Options{}, func(t *testing.T, r *rig) {
		r.Place(sim.Call{ID: "CA1", Line: pt.Line, Start: pt.Start, Menu: time.Minute, Outcome: call.Menu})
		for range 5 {
			r.clock.Advance(time.Minute)
			r.sweep(pt.Start, r.clock.Now())
		}
		if len(r.held) != 1 {
			t.Errorf("held %d versions, want 1", len(r.held))
		}
	})
}

func TestPollsFollowEachCall(t *testing.T) {
	eitherWay(t, twiliosim.Options{Plain: true, MaxPageSize: 2}, func(t *testing.T, r *rig) {
		calls := traffic(pt.Start, pt.Start.Add(15*time.Minute))
		r.Place(calls...)
		for range 500 {
			r.clock.Advance(3 * time.Second)
			r.poll()
			now := r.clock.Now()
			for _, truth := range calls {
				got := r.call(truth.ID)
				waiting := !now.Before(truth.WaitStart()) && now.Before(truth.WaitEnd())
				talking := !now.Before(truth.WaitEnd()) && now.Before(truth.TalkEnd()) && truth.Queue == ""
				if waiting != (got.State == call.StateWaiting) || talking != (got.State == call.StateTalking) ||
					now.Before(truth.End()) == (got.State == call.StateEnded) {
					t.Fatalf("at %s, %+v is %q", now, truth, got.State)
				}
			}
		}
		// A call has a handful of versions, however many polls saw it.
		if len(r.held) > 8*len(calls) {
			t.Errorf("held %d records for %d calls", len(r.held), len(calls))
		}
	})
}

func TestCallsThatTwilioNeverFindsStarveNoOthers(t *testing.T) {
	eitherWay(t, twiliosim.Options{}, func(t *testing.T, r *rig) {
		r.Place(sim.Call{ID: "CA49", Line: pt.Line, Start: pt.Start, Menu: time.Second, Outcome: call.Menu})
		var live []call.Call
		for n := range 50 {
			live = append(live, call.Call{ProviderCallID: fmt.Sprint("CA", n), State: call.StateMenu})
		}
		for range 3 {
			r.clock.Advance(3 * time.Second)
			r.keep(r.account.Poll(t.Context(), live))
		}
		if got := r.call("CA49"); got.State != call.StateEnded {
			t.Errorf("got %+v", got)
		}
	})
}

func TestProbesStayCheapLateInABusyDay(t *testing.T) {
	eitherWay(t, twiliosim.Options{}, func(t *testing.T, r *rig) {
		calls := traffic(pt.Start.Add(-14*time.Hour), pt.Start.Add(time.Hour))
		r.Place(calls...)
		for probe := range 10 {
			r.clock.Advance(3 * time.Minute)
			now, before := r.clock.Now(), r.Requests()
			since := now.Add(-5 * time.Minute)
			clear(r.facts)
			clear(r.held)
			r.keep(r.account.Recent(t.Context(), since))
			for _, truth := range calls {
				ringingOut := truth.Outbound && now.Before(truth.WaitEnd())
				if want := !truth.Start.After(now) && !truth.End().Before(since) && !ringingOut; want != (r.facts[truth.ID] != nil) {
					t.Errorf("at %s, %+v: want listed = %v", now, truth, want)
				}
			}
			if made := r.Requests() - before; probe > 0 && made > 5 {
				t.Errorf("probe %d made %d requests", probe, made)
			}
		}
	})
}

func TestSweepFailsUnlessItReachedTheEnd(t *testing.T) {
	for name, second := range map[string]string{
		"an error":       "",
		"no list":        `{"next_page_uri":null}`,
		"no link":        `{"calls":[]}`,
		"a circle":       `{"calls":[],"next_page_uri":"/second"}`,
		"a sign-in page": `<html>`,
	} {
		account := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body := `{"calls":[],"next_page_uri":"/second"}`
			switch {
			case strings.HasSuffix(r.URL.Path, "Recordings.json"):
				body = `{"recordings":[],"next_page_uri":null}`
			case r.URL.Path == "/second" && second == "":
				w.WriteHeader(http.StatusBadGateway)
			case r.URL.Path == "/second":
				body = second
			}
			_, _ = io.WriteString(w, body)
		}), func() time.Time { return pt.Start.AddDate(0, 1, 0) })
		if account.Sweep(t.Context(), provider.Window{From: pt.Start, To: pt.Start}, nil) == nil {
			t.Errorf("%s passed for the end of the list", name)
		}
	}
}

func TestWantsDetailOnlyWhereItCouldHelp(t *testing.T) {
	ended := func(outcome call.Outcome, inferred bool, queue string) call.Call {
		return call.Call{
			Direction: call.Inbound, State: call.StateEnded, EndedAt: pt.Start, Outcome: outcome, Inferred: inferred, Queue: queue,
			WaitS: call.Seconds(9), TalkS: call.Seconds(60),
		}
	}
	for _, c := range []struct {
		call call.Call
		age  time.Duration
		want bool
	}{
		{ended(call.Unknown, false, ""), 14 * time.Minute, false},
		{ended(call.Unknown, false, ""), 15 * time.Minute, true},
		{ended(call.Unknown, false, ""), 31 * 24 * time.Hour, false},
		{ended(call.Answered, true, ""), time.Hour, true},
		{ended(call.Answered, false, ""), time.Hour, false},
		{call.Call{Direction: call.Inbound, State: call.StateEnded, EndedAt: pt.Start, Outcome: call.Answered, WaitS: call.Seconds(9)}, time.Hour, true},
		{ended(call.Abandoned, false, ""), time.Hour, true},
		{ended(call.Abandoned, false, "Reception"), time.Hour, false},
		{ended(call.Voicemail, false, ""), time.Hour, false},
	} {
		if got := new(twilio.Account).WantsDetail(c.call, pt.Start.Add(c.age)); got != c.want {
			t.Errorf("%+v after %s: got %v", pt.RecordOf(c.call), c.age, got)
		}
	}
}

func TestACallsEventsAreKeptWithoutWhatTheCallerKeyedOrSaid(t *testing.T) {
	account := connect(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"next_page_uri": null, "events": [{
			"request": {"url": "https://app.example.org/menu?born=19700214", "parameters": {
				"call_sid": "CA1", "call_status": "in-progress", "digits": "19700214", "speech_result": "my insulin", "caller_name": "A Patient"}},
			"response": {"response_body": "<Response><Gather><Say>You were born on 19700214</Say></Gather></Response>"}}]}`)
	}), time.Now)
	records, err := account.Detail(t.Context(), call.Call{ProviderCallID: "CA1"})
	if err != nil || len(records) != 1 {
		t.Fatalf("got %d records and %v", len(records), err)
	}
	for _, private := range []string{"19700214", "insulin", "A Patient"} {
		if strings.Contains(string(records[0].Body), private) {
			t.Errorf("%q is kept in %s", private, records[0].Body)
		}
	}
	for i, facts := range readBothWays(t, vault.Event{Delivery: records[0].Delivery()}) {
		if len(facts) != 1 || facts[0].Outcome != call.Menu {
			t.Errorf("erased = %v: %+v", i == 1, facts)
		}
	}
}
