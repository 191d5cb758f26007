package telnyx_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/telnyx"
	"callvault/internal/testkit/pgtest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// privateKeys are made once, since making one costs as much as a signature.
var privateKeys = func() (keys [8]ed25519.PrivateKey) {
	for n := range keys {
		keys[n] = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(n)}, ed25519.SeedSize))
	}
	return keys
}()

func secret(n int) string {
	return base64.StdEncoding.EncodeToString(privateKeys[n][ed25519.SeedSize:])
}

func sign(address, body string, n int, at time.Time) vault.Delivery {
	stamp := fmt.Sprint(at.Unix())
	return vault.Delivery{Method: http.MethodPost, URL: address, Body: []byte(body), Header: http.Header{
		"Content-Type":             {"application/json"},
		"Telnyx-Timestamp":         {stamp},
		"Telnyx-Signature-Ed25519": {base64.StdEncoding.EncodeToString(ed25519.Sign(privateKeys[n], []byte(stamp+"|"+body)))},
	}}
}

var suite = pt.Suite{
	Provider:   telnyx.Provider{},
	Secrets:    [3]string{secret(0), secret(1), secret(2)},
	Sign:       sign,
	Sample:     func(n int) string { return strings.ReplaceAll(a.on(0, "call.answered").Body, pt.CallID, fmt.Sprint(n)) },
	Unreadable: `{"shape": "new"}`,
	Sequences:  sequences,
	Joined:     joinedSequences,
}

func TestSuite(t *testing.T) { suite.Run(t) }

const (
	patient = "+12025550142"
	desk    = "sip:desk1@pbx.example.com"
)

type leg struct {
	name, from, to string
	began          float64
}

var a = leg{"A", patient, pt.Line, 0}

// on builds an event of the leg, with more of its payload as "name=value" pairs.
func (l leg) on(at float64, eventType string, pairs ...string) pt.Event {
	payload := map[string]string{"call_session_id": pt.CallID, "call_leg_id": pt.CallID + l.name}
	if !strings.Contains(eventType, "queued") && !strings.Contains(eventType, "recording") {
		payload["from"], payload["to"], payload["start_time"] = l.from, l.to, pt.At(l.began).Format(time.RFC3339Nano)
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		payload[name] = value
	}
	encoded, _ := json.Marshal(payload)
	return pt.Event{At: at, Body: fmt.Sprintf(`{"data": {"id": "%s%s-%s-%v", "event_type": %q, "occurred_at": %q, "payload": %s}, "meta": {"attempt": 1}}`,
		pt.CallID, l.name, eventType, at, eventType, pt.At(at).Format(time.RFC3339Nano), encoded)}
}

func (l leg) arrives() []pt.Event {
	return []pt.Event{l.on(0, "call.initiated", "direction=incoming", "state=parked"), l.on(1, "call.answered")}
}

func (l leg) dialled() pt.Event {
	return l.on(l.began, "call.initiated", "direction=outgoing", "state=bridging")
}

func (l leg) hangsUp(at float64, cause string) pt.Event {
	return l.on(at, "call.hangup", "hangup_cause="+cause, "hangup_source=caller")
}

func texml(at float64, sequence int, status, stamp string, pairs ...string) pt.Event {
	fields := url.Values{
		"CallSid": {"v3:" + pt.CallID}, "From": {patient}, "To": {pt.Line}, "CallStatus": {status},
		"SequenceNumber": {fmt.Sprint(sequence)}, "CallbackSource": {"call-progress-events"}, "Timestamp": {pt.At(at).Format(stamp)},
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		fields.Set(name, value)
	}
	return pt.Event{At: at, Body: fields.Encode()}
}

func then(events []pt.Event, more ...pt.Event) []pt.Event { return slices.Concat(events, more) }

func inbound(outcome call.Outcome, queue, agent string, wait, talk, total int32) pt.Record {
	return pt.Record{Direction: call.Inbound, Outcome: outcome, From: patient, To: pt.Line, Queue: queue, Agent: agent, Wait: wait, Talk: talk, Total: total}
}

func inferred(r pt.Record) pt.Record {
	r.Inferred = true
	return r
}

var (
	agent      = leg{"B", pt.Line, desk, 45}
	first      = leg{"B", pt.Line, "+12025550177", 6}
	second     = leg{"C", pt.Line, "+12025550178", 37}
	anonymous  = leg{"A", "anonymous", pt.Line, 0}
	outgoing   = leg{"A", pt.Line, patient, 0}
	trunkRings = []pt.Event{a.on(0, "call.initiated", "direction=incoming", "state=bridging"), a.on(1, "call.bridged")}

	queueAnswers = then(a.arrives(), a.on(9, "call.gather.ended", "digits=1"), a.on(10, "call.enqueued", "queue=front-desk"),
		a.on(52, "call.dequeued", "queue=front-desk", "reason=bridged", "wait_time_secs=42"), a.on(52, "call.bridged"),
		a.hangsUp(232, "normal_clearing"), a.on(235, "call.recording.saved", "recording_started_at="+pt.At(52).Format(time.RFC3339)))
	agentsLeg = []pt.Event{agent.dialled(), agent.on(51, "call.answered"), agent.on(52, "call.bridged"), agent.hangsUp(232.1, "normal_clearing")}
	transfers = then(a.arrives(), first.dialled(), a.on(7, "call.bridged"), first.on(7, "call.bridged"), first.hangsUp(36, "timeout"),
		second.dialled(), a.on(38, "call.bridged"), second.on(38, "call.bridged"), a.hangsUp(49, "normal_clearing"))
	queueTimesOut = then(a.arrives(), a.on(5, "call.enqueued", "queue=nurse-line"),
		a.on(125, "call.dequeued", "queue=nurse-line", "reason=timeout", "wait_time_secs=120"), a.on(126, "call.speak.started"), a.hangsUp(160, "normal_clearing"))
)

var sequences = []pt.Sequence{
	{Name: "1_QueueAnswered", Want: inbound(call.Answered, "front-desk", desk, 42, 180, 232), Events: then(queueAnswers, agentsLeg...)},
	{Name: "1_FirstEventLost", Want: inbound(call.Answered, "front-desk", desk, 42, 180, 232), Events: then(queueAnswers[1:], agentsLeg...)},
	{Name: "1_AgentInAnotherSession", Want: inferred(inbound(call.Answered, "front-desk", "", 42, 180, 232)), Events: queueAnswers},
	{
		Name: "2_WithheldCallerLeavesTheQueue",
		Want: pt.Record{Direction: call.Inbound, Outcome: call.Abandoned, To: pt.Line, Queue: "front-desk", Wait: 95, Total: 103},
		Events: then(anonymous.arrives(), anonymous.on(8, "call.enqueued", "queue=front-desk"),
			anonymous.on(103, "call.dequeued", "queue=front-desk", "reason=hangup", "wait_time_secs=95"), anonymous.hangsUp(103, "normal_clearing")),
	},
	{Name: "3_BridgedFourTimesAndNeverAnswered", Want: inbound(call.Abandoned, "", "", 43, 0, 49), Events: then(transfers, second.hangsUp(49.1, "originator_cancel"))},
	{Name: "3_SecondPhoneAnswers", Want: inbound(call.Answered, "", second.to, 38, 5, 49), Events: then(transfers, second.on(44, "call.answered"), second.hangsUp(49.1, "originator_cancel"))},
	{Name: "3_AnswerLostIsUnknown", Want: inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 49), Events: then(transfers, second.hangsUp(49.1, "normal_clearing"))},
	{Name: "3_MachineAnswers", Want: inbound(call.Voicemail, "", "", 43, 0, 49), Events: then(transfers,
		second.on(44, "call.answered"), second.on(46, "call.machine.detection.ended", "result=machine"), second.hangsUp(49.1, "normal_clearing"))},
	{Name: "4_QueueTimesOutToVoicemail", Want: inbound(call.Voicemail, "nurse-line", "", 120, 0, 160), Events: then(queueTimesOut,
		a.on(164, "call.recording.saved", "recording_started_at="+pt.At(134).Format(time.RFC3339)))},
	{Name: "4_WholeCallRecordedIsNoMessage", Want: inbound(call.Missed, "nurse-line", "", 120, 0, 160), Events: then(queueTimesOut,
		a.on(164, "call.recording.saved", "recording_started_at="+pt.At(1).Format(time.RFC3339)))},
	{Name: "5_TrunkAbandoned", Want: inbound(call.Abandoned, "", "", 22, 0, 22), Events: then(trunkRings, a.hangsUp(22, "originator_cancel"))},
	{Name: "5_TrunkPickUpIsUnknown", Want: inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 69), Events: then(trunkRings, a.on(9, "call.answered"), a.hangsUp(69, "normal_clearing"))},
	{Name: "HangsUpInTheMenu", Want: inbound(call.Menu, "", "", pt.Unknown, 0, 7), Events: then(a.arrives(), a.hangsUp(7, "normal_clearing"))},
	{Name: "OnlyTheHangUpIsUnknown", Want: inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 70), Events: []pt.Event{a.hangsUp(70, "normal_clearing")}},
	{
		Name:   "CallsOut",
		Want:   pt.Record{Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: patient, Wait: 6, Talk: 30, Total: 36},
		Events: []pt.Event{outgoing.dialled(), outgoing.on(6, "call.answered"), outgoing.hangsUp(36, "normal_clearing")},
	},
	{Name: "TeXML", Want: inferred(inbound(call.Answered, "", "", 8, 60, 68)), Events: []pt.Event{
		texml(0, 0, "ringing", time.RFC3339), texml(8, 1, "in-progress", "2006-01-02 15:04:05.000000Z"),
		texml(68, 2, "completed", time.DateTime, "CallDuration=60", "CallSessionId="+pt.CallID),
	}},
}

func TestSignatureVector(t *testing.T) {
	keys := []string{"not a key", "A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg="}
	signedAt := time.Unix(1772463600, 0)
	for _, c := range []struct {
		body    string
		now     time.Time
		genuine bool
	}{
		{`{"data":{"id":"e1"}}`, signedAt, true},
		{`{"data":{"id":"e1"}}`, signedAt.Add(24 * time.Hour), true},
		{`{"data":{"id":"e1"}}`, signedAt.Add(-25 * time.Hour), false},
		{`{"data": {"id":"e1"}}`, signedAt, false},
	} {
		admission, err := telnyx.Provider{}.Admit(vault.Delivery{Method: http.MethodPost, Body: []byte(c.body), Header: http.Header{
			"Telnyx-Timestamp":         {"1772463600"},
			"Telnyx-Signature-Ed25519": {"mHmrWaF8m5Pf3kkQVLQz7wMLVhe3eufFN/OLDeHvQPyswZeX5pUb/c5IEms0CrQG/eHxb5aZ9gNroDpo1nxDCw=="},
		}}, keys, c.now)
		if (err == nil) != c.genuine || c.genuine && admission.Key != "e1" {
			t.Errorf("%s at %v: key %q, error %v", c.body, c.now, admission.Key, err)
		}
	}
}

func TestAV1BodyIsNamedSignedOrNot(t *testing.T) {
	d := sign("", `{"id":"e1","event_type":"call_answered","payload":{}}`, 0, pt.Start)
	parsed, parseErr := telnyx.Provider{}.Parse(vault.Event{Delivery: d})
	_, admitErr := telnyx.Provider{}.Admit(d, []string{secret(1)}, pt.Start)
	for _, err := range []error{parseErr, admitErr} {
		if err == nil || !strings.Contains(err.Error(), "v1") {
			t.Errorf("error %v", err)
		}
	}
	if !slices.Contains(parsed.Notices, provider.OldFormat) {
		t.Errorf("notices %v", parsed.Notices)
	}
}
