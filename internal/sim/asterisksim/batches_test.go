package asterisksim_test

import (
	"fmt"
	"io"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/sim"
	"callvault/internal/sim/asterisksim"
	"callvault/internal/vault"
)

func TestSimulatedCallsComeOutAsScripted(t *testing.T) {
	account := asterisksim.Simulator{}.Open(sim.Setup{URL: "/hooks/asterisk/pbx"})
	outcomes := []call.Outcome{call.Answered, call.Abandoned, call.Voicemail, call.Missed, call.Menu}
	for n := range 210 {
		want := sim.Call{
			ID: fmt.Sprint("sim-", n), Line: "+12025550100", Patient: "+12025550143", Outcome: outcomes[n%5], Queue: "desk",
			Start: time.Date(2026, 2, 3, 9, n, 0, 0, time.UTC), Menu: time.Duration(n%3) * time.Second,
		}
		if n%2 == 0 {
			want.Queue, want.Phones = "", []string{"101", "102"}
		}
		if want.Routed() {
			want.Wait = time.Duration(n%7*20) * time.Second
		}
		if want.Outcome == call.Answered {
			want.Talk, want.Agent, want.Outbound = time.Duration(n)*time.Second, "101", n%4 == 0
		}
		var facts []call.Fact
		for _, hook := range account.Webhooks.Webhooks(want) {
			req, err := account.Webhooks.Request(t.Context(), hook)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(req.Body)
			delivery := vault.Delivery{Header: req.Header, Body: body}
			_, refusal := asterisk.Provider{}.Admit(delivery, []string{account.Secret}, time.Now())
			reading, err := provider.Read(asterisk.Provider{}, vault.Event{Delivery: delivery, SourceName: "pbx", ReceivedAt: hook.At})
			if refusal != nil || err != nil {
				t.Fatal(refusal, err)
			}
			facts = append(facts, reading.Facts[call.ID("asterisk/pbx", want.ID)]...)
		}
		got, _ := call.Fold(facts, &practice.Directory{})
		if got.Outcome != want.Outcome || got.Agent != want.Agent || call.Duration(got.WaitS) != want.Wait || call.Duration(got.TalkS) != want.Talk ||
			(got.Direction == call.Outbound) != want.Outbound || got.StartedAt.Sub(want.Start).Abs() > time.Second || got.State != call.StateEnded {
			t.Errorf("%+v\nbecame %+v", want, got)
		}
	}
}
