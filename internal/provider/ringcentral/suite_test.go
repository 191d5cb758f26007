package ringcentral_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var tokens = [3]string{"first-token", "second-token", "third-token"}

var suite = pt.Suite{
	Provider: ringcentral.Provider{},
	Secrets:  tokens,
	Sign: func(url, body string, secret int, _ time.Time) vault.Delivery {
		header := []string{"Verification-Token", "Validation-Token"}[secret%2]
		return vault.Delivery{Method: http.MethodPost, URL: url, Body: []byte(body), Header: http.Header{
			"Content-Type": {"application/json"}, header: {tokens[secret]},
		}}
	},
	Sample: func(n int) string {
		return strings.ReplaceAll(outside.does("0 Setup")[0].Body, pt.CallID, fmt.Sprint(n))
	},
	Unreadable: `{"shape": "new"}`,
	Sequences:  sequences,
}

func TestSuite(t *testing.T) { suite.Run(t) }

const patient = "+12025550142"

// who is one party of a session.
type who struct {
	number            int
	extension         string
	from, to          map[string]string
	member            bool
	session, originOf string
}

var (
	fromPatient = map[string]string{"phoneNumber": patient}
	toLine      = map[string]string{"phoneNumber": pt.Line}
	toQueue     = map[string]string{"phoneNumber": pt.Line, "extensionId": "7200", "name": "Front Desk"}
	fromDesk1   = map[string]string{"phoneNumber": pt.Line, "extensionId": "7301", "name": "Desk 1"}
	toDesk3     = map[string]string{"phoneNumber": "303", "extensionId": "7303", "name": "Desk 3"}

	outside = who{number: 1, from: fromPatient, to: toLine}
	queue   = who{number: 2, extension: "7200", from: fromPatient, to: toQueue}
	member1 = who{number: 3, extension: "7301", from: fromPatient, to: toQueue, member: true}
	member2 = who{number: 4, extension: "7302", from: fromPatient, to: toQueue, member: true}
)

func direct(number int, extension, name string) who {
	return who{number: number, extension: extension, from: fromPatient, to: map[string]string{"phoneNumber": pt.Line, "extensionId": extension, "name": name}}
}

func (w who) withheld() who {
	w.from = nil
	return w
}

// does builds the party's events from steps such as "14 Disconnected/AgentDropped !", where ! is missedCall.
func (w who) does(steps ...string) []pt.Event {
	var events []pt.Event
	for _, step := range steps {
		words := strings.Fields(step)
		at, _ := strconv.ParseFloat(words[0], 64)
		code, reason, _ := strings.Cut(words[1], "/")
		direction := map[bool]string{true: "Outbound", false: "Inbound"}[w.number == 1]
		from, _ := json.Marshal(w.from)
		to, _ := json.Marshal(w.to)
		session := pt.CallID + w.session
		events = append(events, pt.Event{At: at, Body: fmt.Sprintf(
			`{"uuid":"%s-%d-%s","event":"/restapi/v1.0/account/7000/telephony/sessions","body":{"telephonySessionId":"s-%s","eventTime":%q,"origin":{"type":%q},`+
				`"parties":[{"id":"p-%[4]s-%[2]d","extensionId":%[7]q,"direction":%q,"from":%s,"to":%s,"queueCall":%t,"missedCall":%t,"status":{"code":%q,"reason":%q}}]}}`,
			session, w.number, step, session, pt.At(at).Format(time.RFC3339Nano), w.originOf, w.extension, direction, from, to, w.member, len(words) > 2, code, reason)})
	}
	return events
}

func callerStays(until int) []pt.Event {
	return outside.does("0 Setup", "0.1 Answered", fmt.Sprint(until, " Disconnected"))
}

func inbound(outcome call.Outcome, queue, agent string, wait, talk, total int32) pt.Record {
	return pt.Record{Direction: call.Inbound, Outcome: outcome, From: patient, To: pt.Line, Queue: queue, Agent: agent, Wait: wait, Talk: talk, Total: total}
}

var (
	queueAnswers = slices.Concat(callerStays(134), queue.does("0 Setup", "0.1 Proceeding", "14 Disconnected/AgentAnswered"),
		member1.does("6 Proceeding", "14 Disconnected/AgentDropped !"), member2.does("6 Proceeding", "14 Answered", "134 Disconnected"))
	callerGivesUp = slices.Concat(outside.withheld().does("0 Setup", "0.1 Answered", "47 Disconnected"),
		queue.withheld().does("0 Setup", "0.1 Proceeding", "47 Disconnected !"),
		member1.withheld().does("6 Proceeding", "47 Disconnected !"), member2.withheld().does("6 Proceeding", "47 Disconnected !"))
	queueVoicemail = slices.Concat(callerStays(95), queue.does("0 Setup", "0.1 Proceeding", "60 Voicemail", "95 Disconnected !"),
		member1.does("6 Proceeding", "60 Disconnected/AgentDropped !"))
	queueMusic = queue.does("0.2 Answered")

	abandoned = pt.Record{Direction: call.Inbound, Outcome: call.Abandoned, To: pt.Line, Queue: "Front Desk", Wait: 47, Total: 47}
	calledOut = pt.Record{Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: patient, Agent: "Desk 1", Wait: 8, Talk: 60, Total: 68}
)

func callsOut(origin string) []pt.Event {
	return slices.Concat(
		who{number: 1, extension: "7301", from: fromDesk1, to: fromPatient, originOf: origin}.does("0 Setup", "3 Proceeding", "8 Answered", "68 Disconnected"),
		who{number: 2, from: fromDesk1, to: fromPatient, originOf: origin}.does("0 Proceeding", "8 Answered", "68 Disconnected"))
}

var sequences = []pt.Sequence{
	{Name: "A_MenuAnswerAndHold", Want: inbound(call.Answered, "", "Desk 1", 7, 69, 100), Events: slices.Concat(callerStays(100),
		direct(2, "7100", "Menu").does("0 Setup", "9 Disconnected"),
		direct(3, "7301", "Desk 1").does("9 Setup", "9 Proceeding", "16 Answered", "40 Hold", "55 Answered", "100 Disconnected"))},
	{Name: "B_CallsOut", Want: calledOut, Events: callsOut("Call")},
	{Name: "C_QueueAnswered", Want: inbound(call.Answered, "Front Desk", "7302", 14, 120, 134), Events: queueAnswers},
	{Name: "C_QueueAnswersToo", Want: inbound(call.Answered, "Front Desk", "7302", 14, 120, 134), Events: slices.Concat(queueAnswers, queueMusic)},
	{Name: "D_WithheldCallerGivesUp", Want: abandoned, Events: callerGivesUp},
	{Name: "D_QueueAnswersToo", Want: abandoned, Events: slices.Concat(callerGivesUp, queue.withheld().does("0.2 Answered"))},
	{Name: "E_QueueVoicemail", Want: inbound(call.Voicemail, "Front Desk", "", 60, 0, 95), Events: queueVoicemail},
	{Name: "E_QueueAnswersToo", Want: inbound(call.Voicemail, "Front Desk", "", 60, 0, 95), Events: slices.Concat(queueVoicemail, queueMusic)},
	{Name: "F_BlindTransfer", Want: inbound(call.Answered, "", "Desk 1", 5, 145, 160), Events: slices.Concat(callerStays(160),
		direct(2, "7301", "Desk 1").does("0 Setup", "0.1 Proceeding", "5 Answered", "50 Disconnected/BlindTransfer"),
		direct(3, "7303", "Desk 3").does("50 Setup", "50 Proceeding", "60 Answered", "160 Disconnected"))},
	{Name: "WarmTransferIsOneCall", Want: inbound(call.Answered, "", "Desk 1", 5, 125, 160), Events: slices.Concat(callerStays(160),
		direct(2, "7301", "Desk 1").does("0 Proceeding", "5 Answered", "30 Hold", "60 Gone/AttendedTransfer"),
		who{number: 1, extension: "7301", from: fromDesk1, to: toDesk3, session: "b"}.does("32 Setup", "40 Answered", "60 Gone/AttendedTransfer"),
		who{number: 2, extension: "7303", from: fromDesk1, to: toDesk3, session: "b"}.does("32 Proceeding", "40 Answered", "160 Disconnected"))},
	{Name: "ParkedAndPickedUp", Want: inbound(call.Answered, "", "Desk 1", 5, 105, 160), Events: slices.Concat(callerStays(160), outside.does("30 Parked"),
		direct(2, "7301", "Desk 1").does("0 Proceeding", "5 Answered", "30 Disconnected/CallPark"),
		direct(3, "7303", "Desk 3").does("80 Answered", "160 Disconnected"))},
	{Name: "MemberRungTwice", Want: inbound(call.Answered, "Front Desk", "7301", 40, 60, 100), Events: slices.Concat(callerStays(100),
		queue.does("0 Setup", "40 Disconnected"), member1.does("1 Proceeding", "20 Disconnected !", "30 Proceeding", "40 Answered", "100 Disconnected"))},
	{Name: "HangsUpInTheMenu", Want: inbound(call.Menu, "", "", pt.Unknown, 0, 8), Events: slices.Concat(callerStays(8),
		direct(2, "7100", "Menu").does("0 Setup", "8 Disconnected"))},
	{Name: "GivesUpOnADirectLine", Want: inbound(call.Abandoned, "", "", 20, 0, 20), Events: slices.Concat(callerStays(20),
		direct(2, "7301", "Desk 1").does("0 Setup", "0.1 Proceeding", "20 Disconnected !"))},
	{Name: "RingOutCountsOnce", Want: calledOut, Events: slices.Concat(callsOut("RingOut"),
		who{number: 2, extension: "7301", from: fromPatient, to: toLine, session: "b", originOf: "RingOut"}.does("0 Proceeding", "2 Answered", "68 Disconnected"))},
	{Name: "AFaxIsNoCall", Want: calledOut, Events: slices.Concat(callsOut("Call"),
		who{number: 1, from: fromPatient, to: toLine, session: "b"}.does("0 Setup", "0.1 Answered", "30 Disconnected"),
		who{number: 2, extension: "7301", from: fromPatient, to: toLine, session: "b"}.does("1 FaxReceive"))},
}

func TestHandshakeIsEchoedSmallAndNotStored(t *testing.T) {
	a := apptest.Start(t)
	d := vault.Delivery{Method: http.MethodPost, URL: a.AddSource("main", "ringcentral", tokens[0]), Header: http.Header{
		"Content-Type": {"application/json"}, "Validation-Token": {strings.Repeat("v", 256)},
	}}
	status, header, body := pt.Send(t, d)
	var size strings.Builder
	if err := header.Write(&size); err != nil {
		t.Fatal(err)
	}
	if status != 200 || header.Get("Validation-Token") != d.Header.Get("Validation-Token") || header.Get("Content-Type") != "application/json" || size.Len()+len(body) > 512 {
		t.Errorf("status %d with %s%s", status, size.String(), body)
	}

	// With a body it is an event, and the header must be the secret and is never echoed.
	d.Body = []byte(suite.Sample(1))
	if status, header, _ := pt.Send(t, d); status != 403 || header.Get("Validation-Token") != "" {
		t.Errorf("status %d with %v", status, header)
	}
	if n, err := vault.Count(t.Context(), a.Pool); err != nil || n != 0 {
		t.Errorf("%d events stored, error %v", n, err)
	}
}
