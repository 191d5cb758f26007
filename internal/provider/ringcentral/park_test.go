package ringcentral_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	pt "callvault/internal/testkit/providertest"
)

func TestAPickUpFromParkContinuesTheCall(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, afterFiles, pt.Line)
	const copies = 4
	for n := range uint64(copies) {
		bodies := bodiesIn(t, "rc-park-pickup")
		for i, body := range bodies {
			bodies[i] = strings.NewReplacer("-park", fmt.Sprint("-park", n), "-pick", fmt.Sprint("-pick", n), `"71`, fmt.Sprint(`"7`, n)).Replace(body)
		}
		p.Deliver(n, bodies...)
	}
	want := pt.Record{Direction: call.Inbound, Outcome: call.Answered, From: "+12025550150", To: pt.Line, Agent: "7301", Wait: 5, Talk: 145, Total: 210}
	check := func(when string) {
		calls := p.Calls()
		for _, c := range calls {
			if diff := cmp.Diff(want, pt.RecordOf(c.Call)); diff != "" || c.Stranded {
				t.Errorf("%s, %s, stranded %t (-want +got):\n%s", when, c.ProviderCallID, c.Stranded, diff)
			}
		}
		if len(calls) != copies {
			t.Errorf("%s there are %d calls", when, len(calls))
		}
	}
	check("at first")
	p.Requeue()
	p.Settle()
	check("after a replay")
}

// gone is the caller's party leaving for another session.
func gone(at int, session string) []pt.Event {
	events := outside.does(fmt.Sprint(at, " Gone/Pickup"))
	peer := fmt.Sprintf(`"reason":"Pickup","peerId":{"telephonySessionId":"s-%s","partyId":"p-%[1]s-1"}`, pt.CallID+session)
	events[0].Body = strings.Replace(events[0].Body, `"reason":"Pickup"`, peer, 1)
	return events
}

func TestOtherPickUps(t *testing.T) {
	t.Parallel()
	rings := slices.Concat(outside.does("0 Setup", "0.1 Answered"), direct(2, "7301", "Desk 1").does("0 Proceeding"))
	parked := slices.Concat(rings, direct(2, "7301", "Desk 1").does("5 Answered", "30 Disconnected"), outside.does("30 Parked"), gone(90, "b"))
	dials := func(to map[string]string) who {
		return who{number: 1, extension: "7302", from: map[string]string{"extensionId": "7302", "name": "Desk 2"}, to: to, session: "b"}
	}
	code, place, next := dials(map[string]string{"phoneNumber": "*801"}), dials(map[string]string{"extensionId": "7900"}), direct(2, "7303", "Desk 3")
	next.session = "b"

	p := suite.OpenPractice(t, pt.At(3600), pt.Line)
	for n, tt := range []struct {
		name     string
		events   []pt.Event
		want     pt.Record
		stranded bool
	}{
		{"with a hold afterwards", slices.Concat(parked, code.does("90 Answered", "100 Hold", "120 Answered", "210 Disconnected")), inbound(call.Answered, "", "Desk 1", 5, 125, 210), false},
		{"from a place of our own", slices.Concat(parked, place.does("89 Setup", "90 Answered", "210 Disconnected")), inbound(call.Answered, "", "Desk 1", 5, 145, 210), false},
		{"of which nothing is heard", parked, inbound(call.Answered, "", "Desk 1", 5, 25, 90), false},
		{"and a transfer that nobody takes", slices.Concat(parked, code.does("90 Answered", "100 Disconnected/BlindTransfer"), next.does("100 Proceeding", "130 Disconnected !")),
			inbound(call.Answered, "", "Desk 1", 5, 35, 130), true},
		{"while it rings", slices.Concat(rings, direct(2, "7301", "Desk 1").does("12 Disconnected/Pickup"), gone(12, "b"), code.does("12 Answered", "72 Disconnected")),
			inbound(call.Answered, "", "Desk 2", 12, 60, 72), false},
	} {
		id, bodies := fmt.Sprint("call", n), bodiesOf(tt.events)
		for i, body := range bodies {
			bodies[i] = strings.ReplaceAll(body, pt.CallID, id)
		}
		p.Deliver(1, bodies...)
		for _, c := range p.Calls() {
			if diff := cmp.Diff(tt.want, pt.RecordOf(c.Call)); c.ProviderCallID == "s-"+id && (diff != "" || c.Stranded != tt.stranded) {
				t.Errorf("%s: stranded %t (-want +got):\n%s", tt.name, c.Stranded, diff)
			}
		}
		if calls := p.Calls(); len(calls) != n+1 {
			t.Fatalf("%s: there are %d calls", tt.name, len(calls))
		}
	}
}

func TestTheSimulatorsShapesGiveTheirScripts(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, pt.At(3600), pt.Line)
	pausing := func(pause ringcentralsim.Pause) ringcentralsim.Options {
		return ringcentralsim.Options{Account: ringcentralsim.Account{Pause: pause}}
	}
	var owed []string
	for n, tt := range []struct {
		options        ringcentralsim.Options
		outcome        call.Outcome
		outbound, owed bool
	}{
		{pausing(ringcentralsim.OnHold), call.Answered, false, false},
		{pausing(ringcentralsim.OnHold), call.Answered, true, false},
		{pausing(ringcentralsim.ParkAndPickUp), call.Answered, false, false},
		{pausing(ringcentralsim.ParkAndPickUp).Contrary(), call.Answered, false, false},
		{pausing(ringcentralsim.ForgottenOnPark), call.Answered, false, true},
		{pausing(ringcentralsim.ForgottenOnPark).Contrary(), call.Answered, false, true},
		{ringcentralsim.Options{OfflineSummary: true}, call.Answered, false, false},
		{ringcentralsim.Options{MissedWithoutLegs: true}, call.Missed, false, true},
	} {
		script := sim.Call{
			ID: fmt.Sprint("s-", n), Line: pt.Line, Patient: fmt.Sprint("+1312555010", n), Outbound: tt.outbound, Outcome: tt.outcome,
			Start: pt.Start, Wait: 10 * time.Second, After: 40 * time.Second,
		}
		if tt.outcome == call.Answered {
			script.Agent, script.Talk = "Desk 1", time.Minute
		}
		if tt.owed {
			owed = append(owed, script.Patient)
		}
		r := connect(t, tt.options)
		r.carrier.Place(script)
		r.clock.Advance(time.Hour)
		records, err := r.sweep(pt.Start.Add(-time.Minute), r.clock.Now())
		r.must(err)
		if alone := foldAll(t, nil, nil, records...); len(alone) != 1 || alone[0].Outcome != tt.outcome || (alone[0].Direction == call.Outbound) != tt.outbound {
			t.Errorf("%d, by its record alone: %+v", n, alone)
		}

		var bodies []string
		for _, hook := range tt.options.Webhooks(script) {
			bodies = append(bodies, string(hook.Body()))
		}
		for step, tell := range []func(){func() { p.Deliver(1, bodies...) }, func() { swept(t, p, records...) }} {
			tell()
			calls := p.Calls()
			for _, c := range calls {
				got := pt.RecordOf(c.Call)
				if c.ProviderCallID == script.ID && (got.Outcome != tt.outcome || got.Wait != 10 || got.Talk != int32(script.Talk.Seconds()) || !c.EndedAt.Equal(script.End())) {
					t.Errorf("%d, step %d: %+v", n, step, got)
				}
			}
			if got := p.Owed(); len(calls) != n+1 || !slices.Equal(got, owed) {
				t.Fatalf("%d, step %d: %d calls, and %v are owed one", n, step, len(calls), got)
			}
		}
	}
}
