package asterisk_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	patient = "+13125550143"
	line    = providertest.Line
	unknown = providertest.Unknown
	first   = providertest.CallID
)

func secretOf(n int) string {
	return "whsec_" + base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "the key of the relay at site %d", n))
}

func sign(url, body string, secret int, at time.Time) vault.Delivery {
	header, err := asterisk.Provider{}.Sign([]byte(body), secretOf(secret), at)
	if err != nil {
		panic(err)
	}
	return vault.Delivery{Method: http.MethodPost, URL: url, Body: []byte(body), Header: header}
}

// told is an item that many seconds into the call. Its fields are written "Name=value", and are about the caller's channel unless they say otherwise.
func told(kind batch.Kind, at float64, name string, fields ...string) providertest.Event {
	m := ami.Message{"Event": name, "Channel": "PJSIP/carrier-00000001", "Uniqueid": first, "Linkedid": first}
	for _, field := range fields {
		key, value, _ := strings.Cut(field, "=")
		m[key] = value
	}
	item := batch.Item{Kind: kind, At: providertest.At(at), Fields: m}
	if kind == batch.Gone {
		item.Seen, item.At = item.At, item.At.Add(time.Minute)
	}
	return providertest.Event{At: at, Body: string(batch.Encode([]batch.Item{item}))}
}

func event(at float64, name string, fields ...string) providertest.Event {
	return told(batch.Event, at, name, fields...)
}

// on names a desk's channel in one of an event's roles.
func on(role, desk string, more ...string) []string {
	return append(more, role+"Channel=PJSIP/"+desk+"-00000002", role+"Uniqueid="+first+"-"+desk, role+"Linkedid="+first)
}

var (
	arrives = event(0, "Newchannel", "CallerIDNum="+patient, "Exten="+line, "Context=from-pstn", "ChannelStateDesc=Ring")
	joins   = event(5, "QueueCallerJoin", "Queue=400")
	rings   = event(6, "DialBegin", on("Dest", "101", "DialString=101")...)
)

func inbound(outcome call.Outcome, queue, agent string, wait, talk, total int32) providertest.Record {
	return providertest.Record{Direction: call.Inbound, Outcome: outcome, From: patient, To: line, Queue: queue, Agent: agent, Wait: wait, Talk: talk, Total: total}
}

func inferred(r providertest.Record) providertest.Record {
	r.Inferred = true
	return r
}

// The recordings have many more. These add what a recording of one dialplan, on a relay that stays up, does not.
var suite = providertest.Suite{
	Provider: asterisk.Provider{}, Secrets: [3]string{secretOf(0), secretOf(1), secretOf(2)}, Sign: sign, Unreadable: "Event: Newchannel",
	Sample: func(n int) string { return event(float64(n), "Hangup").Body },
	Sequences: []providertest.Sequence{
		{Name: "Answered", Want: inbound(call.Answered, "400", "101", 10, 60, 76), Events: []providertest.Event{
			arrives, joins, rings, event(15, "DialEnd", on("Dest", "101", "DialStatus=ANSWER")...), event(15.1, "AgentConnect", "Queue=400"),
			event(15.2, "QueueCallerLeave", "Queue=400"), event(75, "Hangup", on("", "101")...), event(76, "Hangup"),
		}},
		{Name: "Abandoned", Want: inbound(call.Abandoned, "400", "", 25, 0, 30), Events: []providertest.Event{
			arrives, joins, rings, event(30, "HangupRequest"), event(30.01, "QueueCallerLeave", "Queue=400"), event(30.02, "Hangup"),
		}},
		{Name: "TheQueueGivesUp", Want: inbound(call.Missed, "400", "", 25, 0, 30), Events: []providertest.Event{
			arrives, joins, rings, event(30, "Hangup", on("", "101")...), event(30.01, "QueueCallerLeave", "Queue=400"), event(30.02, "Hangup"),
		}},
		{Name: "Voicemail", Want: inbound(call.Voicemail, "400", "", 25, 0, 50), Events: []providertest.Event{
			arrives, joins, event(30, "QueueCallerLeave", "Queue=400"), event(31, "Newexten", "Application=VoiceMail"), event(50, "Hangup"),
		}},
		{Name: "Menu", Want: inbound(call.Menu, "", "", unknown, 0, 9), Events: []providertest.Event{arrives, event(9, "HangupRequest"), event(9.1, "Hangup")}},
		{Name: "AnAgentWhoWasAlreadyOnTheLine", Want: inferred(inbound(call.Answered, "400", "", 10, 45, 60)), Events: []providertest.Event{
			arrives, joins, event(15, "AgentConnect", "Queue=400"), event(15.1, "QueueCallerLeave", "Queue=400"), event(60, "Hangup"),
		}},
		{Name: "AConferenceTakesOverTheLinkedid", Want: inbound(call.Unknown, "", "", unknown, unknown, 60), Events: []providertest.Event{
			arrives, event(2, "Newexten", "Application=ConfBridge"), event(60, "Hangup", "Linkedid="+first+"-older"),
		}},
		{Name: "PickedUpJustTooLate", Want: inbound(call.Abandoned, "400", "", 25, 0, 30), Events: []providertest.Event{
			arrives, joins, rings, event(30, "HangupRequest"), event(30.01, "DialEnd", on("Dest", "101", "DialStatus=ANSWER")...), event(30.02, "Hangup"),
		}},
		{
			Name: "ADeskHidesItsNumber",
			Want: providertest.Record{Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: line, To: patient, Agent: "101", Wait: 8, Talk: 30, Total: 38},
			Events: []providertest.Event{
				event(0, "Newchannel", "Channel=PJSIP/reception-00000001", "CallerIDNum=101", "Exten=*673125550143", "Context=from-internal"),
				event(0.1, "DialBegin", on("Dest", "carrier", "CallerIDNum="+line, "DialString=carrier/3125550143")...),
				event(8, "DialEnd", on("Dest", "carrier", "DialStatus=ANSWER")...), event(38, "Hangup"),
			},
		},
		{Name: "TheDeskHangsUpWhileTheRelayIsAway", Want: inbound(call.Answered, "", "101", 9, unknown, 90), Events: []providertest.Event{
			arrives, rings, event(15, "DialEnd", on("Dest", "101", "DialStatus=ANSWER")...), told(batch.Gone, 20, "Hangup", on("", "101")...), event(90, "Hangup"),
		}},
		{Name: "ItEndsWhileTheRelayIsAway", Want: inbound(call.Unknown, "400", "", unknown, unknown, unknown), Events: []providertest.Event{
			arrives, joins, rings, event(20, "Hangup", on("", "101")...), told(batch.Gone, 21, "QueueCallerLeave", "Queue=400"), told(batch.Gone, 21, "Hangup"),
		}},
		{Name: "ItIsAnsweredWhileTheRelayIsAway", Want: inbound(call.Answered, "400", "101", unknown, unknown, 90), Events: []providertest.Event{
			arrives, joins, told(batch.Gone, 7, "QueueCallerLeave", "Queue=400"),
			told(batch.Snapshot, 60, "CoreShowChannel", "CallerIDNum="+patient, "Duration=00:00:59", "ChannelStateDesc=Up", "BridgeId=b"),
			told(batch.Snapshot, 60, "CoreShowChannel", on("", "101", "Duration=00:00:20", "ChannelStateDesc=Up", "BridgeId=b")...),
			event(90, "Hangup"),
		}},
	},
}

func TestSuite(t *testing.T) { suite.Run(t) }
