package generic_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"callvault/internal/call"
	"callvault/internal/provider/generic"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	patient = "+13125550143"
	line    = providertest.Line
	unknown = providertest.Unknown
)

func secretOf(n int) string {
	return "whsec_" + base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "\x00the key of phone system %d\n", n))
}

// sign uses the scheme's own library, and one id for everything, as a careless script would.
func sign(url, body string, secret int, at time.Time) vault.Delivery {
	signer, err := webhooks.NewWebhook(secretOf(secret))
	if err != nil {
		panic(err)
	}
	signature, err := signer.Sign("1", at, []byte(body))
	if err != nil {
		panic(err)
	}
	return vault.Delivery{Method: http.MethodPost, URL: url, Body: []byte(body), Header: http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {"1"}, "Webhook-Timestamp": {fmt.Sprint(at.Unix())}, "Webhook-Signature": {signature},
	}}
}

// step is an event that many seconds into the call. Its other fields come as names and values.
func step(at float64, event string, fields ...string) providertest.Event {
	body := fmt.Sprintf(`{"call":%q,"event":%q,"at":%q`, providertest.CallID, event, providertest.At(at).Format(time.RFC3339Nano))
	for i := 0; i < len(fields); i += 2 {
		body += fmt.Sprintf(",%q:%q", fields[i], fields[i+1])
	}
	return providertest.Event{At: at, Body: body + "}"}
}

func queued(at float64, queue string) providertest.Event  { return step(at, "queued", "queue", queue) }
func ringing(at float64, agent string) providertest.Event { return step(at, "ringing", "agent", agent) }
func answered(at float64, agent string) providertest.Event {
	return step(at, "answered", "agent", agent)
}
func ended(at float64, by string) providertest.Event { return step(at, "ended", "by", by) }

func batch(events ...providertest.Event) providertest.Event {
	var bodies []string
	for _, e := range events {
		bodies = append(bodies, e.Body)
	}
	return providertest.Event{At: events[len(events)-1].At, Body: "[" + strings.Join(bodies, ",") + "]"}
}

var (
	started = step(0, "started", "direction", "inbound", "from", patient, "to", line)
	dialled = step(0, "started", "direction", "outbound", "from", line, "to", patient)
)

func sequences() []providertest.Sequence {
	type record = providertest.Record
	in := func(outcome call.Outcome, queue, agent string, wait, talk, total int32) record {
		return record{Direction: call.Inbound, Outcome: outcome, From: patient, To: line, Queue: queue, Agent: agent, Wait: wait, Talk: talk, Total: total}
	}
	out := func(outcome call.Outcome, agent string, wait, talk, total int32) record {
		return record{Direction: call.Outbound, Outcome: outcome, From: line, To: patient, Agent: agent, Wait: wait, Talk: talk, Total: total}
	}
	is := func(name string, want record, events ...providertest.Event) providertest.Sequence {
		return providertest.Sequence{Name: name, Want: want, Events: events}
	}
	return []providertest.Sequence{
		is("Answered", in(call.Answered, "desk", "101", 25, 60, 90), started, queued(5, "desk"), ringing(20, "101"), answered(30, "101"), ended(90, "caller")),
		is("AnsweredAtOnce", in(call.Answered, "desk", "101", 0, 60, 60), started, queued(0, "desk"), ringing(0, "101"), answered(0, "101"), ended(60, "system")),
		is("AnsweredWithNoWaitTold", in(call.Answered, "", "101", unknown, 60, 70), started, answered(10, "101"), ended(70, "caller")),
		is("InOneBatch", in(call.Answered, "desk", "101", 25, 60, 90), batch(ended(90, "caller"), started, queued(5, "desk"), answered(30, "101"))),
		is("Abandoned", in(call.Abandoned, "desk", "", 75, 0, 80), started, queued(5, "desk"), ended(80, "caller")),
		is("AbandonedWhileRinging", in(call.Abandoned, "", "", 12, 0, 14), started, ringing(2, "101"), ringing(2, "102"), ended(14, "caller")),
		is("Missed", in(call.Missed, "desk", "", 120, 0, 125), started, queued(5, "desk"), ringing(6, "101"), ended(125, "system")),
		is("Voicemail", in(call.Voicemail, "desk", "", 40, 0, 70), started, queued(5, "desk"), step(45, "voicemail"), ended(70, "caller")),
		is("StraightToVoicemail", in(call.Voicemail, "", "", unknown, 0, 30), started, step(4, "voicemail"), ended(30, "caller")),
		is("LeftTheMenu", in(call.Menu, "", "", unknown, 0, 9), started, ended(9, "caller")),
		is("ClosedMessage", in(call.Menu, "", "", unknown, 0, 9), started, ended(9, "system")),
		is("NotToldWhoEndedIt", in(call.Unknown, "desk", "", unknown, unknown, 30), started, queued(5, "desk"), step(30, "ended")),
		is("RingAll", in(call.Answered, "", "102", 8, 50, 60),
			started, ringing(2, "101"), ringing(2, "102"), ringing(2, "103"), answered(10, "102"), ringing(10.5, "104"), ended(60, "caller")),
		is("Overflow", in(call.Answered, "central", "201", 75, 20, 100), started, queued(5, "desk"), queued(65, "central"), answered(80, "201"), ended(100, "caller")),
		is("AbandonedAfterOverflow", in(call.Abandoned, "central", "", 95, 0, 100), started, queued(5, "desk"), queued(65, "central"), ended(100, "caller")),
		is("Transfer", in(call.Answered, "desk", "101", 5, 90, 100), started, queued(5, "desk"), answered(10, "101"), answered(40, "102"), ended(100, "caller")),
		is("TransferThroughAQueue", in(call.Answered, "desk", "101", 5, 60, 100),
			started, queued(5, "desk"), answered(10, "101"), queued(40, "nurses"), ringing(60, "102"), answered(70, "102"), ended(100, "caller")),
		is("TransferThatCameBack", in(call.Answered, "desk", "101", 5, 70, 100),
			started, queued(5, "desk"), answered(10, "101"), ringing(40, "102"), answered(60, "101"), ended(100, "caller")),
		is("Outbound", out(call.Answered, "101", 7, 60, 68), dialled, ringing(1, "101"), answered(8, "101"), ended(68, "system")),
		is("OutboundGivenUp", out(call.Missed, "101", 19, 0, 20), dialled, ringing(1, "101"), ended(20, "caller")),
		is("OutboundBusy", out(call.Missed, "", unknown, 0, 3), dialled, ended(3, "system")),
		is("Internal", record{Direction: call.Internal, Outcome: call.Answered, From: "101", To: "102", Agent: "101", Wait: 4, Talk: 30, Total: 34},
			step(0, "started", "direction", "internal", "from", "101", "to", "102"), ringing(0, "102"), answered(4, "102"), ended(34, "caller")),
		is("NoStart", record{Direction: call.Inbound, Outcome: call.Abandoned, Queue: "desk", Wait: 75, Total: 75}, queued(5, "desk"), ended(80, "caller")),
	}
}

func suite() providertest.Suite {
	return providertest.Suite{
		Provider: generic.Provider{}, Secrets: [3]string{secretOf(0), secretOf(1), secretOf(2)}, Sign: sign,
		Sample:     func(n int) string { return strings.ReplaceAll(started.Body, providertest.CallID, fmt.Sprint("c-", n)) },
		Unreadable: `{'call': 'c-1'}`, Sequences: sequences(),
	}
}

func TestSuite(t *testing.T) { suite().Run(t) }

func TestHarmlessFieldsGiveTheSameFacts(t *testing.T) {
	bodies := []string{
		`{"call":17,"event":"started","at":1772550000,"from":13125550143,"to":{"name":"x"}}`,
		"\uFEFF" + `[{"call":"a","event":"started","from":"Jo Ng <3125550143>"},"text",null,{"call":["a"],"event":"ended"}]`,
	}
	for _, sequence := range sequences() {
		for _, e := range sequence.Events {
			bodies = append(bodies, e.Body)
		}
	}
	for _, body := range bodies {
		providertest.CheckHarmless(t, generic.Provider{}, vault.Event{Delivery: vault.Delivery{Body: []byte(body)}, ReceivedAt: providertest.Start})
	}
}

func TestACallerWhoHangsUpDuringATransferIsStranded(t *testing.T) {
	for name, c := range map[string]struct {
		next     providertest.Event
		stranded bool
	}{
		"queued": {queued(40, "desk"), true}, "ringing": {ringing(40, "102"), true},
		"taken": {answered(40, "102"), false}, "rang with the first": {ringing(10, "102"), false},
	} {
		got := suite().Fold(t, []providertest.Event{started, queued(5, "desk"), answered(10, "101"), c.next, ended(70, "caller")})
		if got.Outcome != call.Answered || got.Stranded != c.stranded {
			t.Errorf("%s: %s, stranded %v", name, got.Outcome, got.Stranded)
		}
	}
}

func TestEachStepMovesTheLiveCall(t *testing.T) {
	var sent []providertest.Event
	for _, s := range []struct {
		event providertest.Event
		state call.State
		queue string
	}{
		{started, call.StateMenu, ""}, {queued(5, "desk"), call.StateWaiting, "desk"}, {queued(65, "central"), call.StateWaiting, "central"},
		{ringing(70, "201"), call.StateWaiting, "central"}, {answered(75, "201"), call.StateTalking, "central"},
		{queued(90, "nurses"), call.StateTalking, "central"}, {answered(99, "301"), call.StateTalking, "central"}, {ended(120, "caller"), call.StateEnded, "central"},
	} {
		sent = append(sent, s.event)
		if got := suite().Fold(t, sent); got.State != s.state || got.Queue != s.queue {
			t.Errorf("after %s: %s in %q, want %s in %q", s.event.Body, got.State, got.Queue, s.state, s.queue)
		}
	}
}
