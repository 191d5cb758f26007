package ringcentral_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/ringcentral"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

type directory map[string]call.Extension

func (d directory) Extension(id string) call.Extension { return d[id] }

func (directory) SiteOf(call.Place, time.Time) int32 { return call.Unassigned }

func (directory) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (directory) CountryOf(int32) string                   { return "" }

var listed = directory{
	"7100": {Kind: call.SystemExtension}, "7200": {Kind: call.QueueExtension, Name: "Front Desk"},
	"7301": {Kind: call.PersonExtension, Name: "Desk 1"}, "7302": {Kind: call.PersonExtension, Name: "Desk 2"},
}

func foldAll(t *testing.T, d directory, events []pt.Event, records ...provider.Record) []call.Call {
	t.Helper()
	var stored []vault.Event
	for _, e := range events {
		stored = append(stored, vault.Event{Delivery: vault.Delivery{Body: []byte(e.Body)}, Origin: vault.Webhook, ReceivedAt: pt.At(e.At)})
	}
	for _, r := range records {
		stored = append(stored, vault.Event{Delivery: r.Delivery(), Origin: vault.Sweep, ReceivedAt: pt.At(9000)})
	}
	byCall := map[string][]call.Fact{}
	for _, e := range stored {
		reading, err := provider.Read(ringcentral.Provider{}, e)
		if err != nil {
			t.Fatalf("read %s: %v", e.Body, err)
		}
		for id, facts := range reading.Facts {
			byCall[id.String()] = append(byCall[id.String()], facts...)
		}
	}
	var calls []call.Call
	for _, facts := range byCall {
		if c, ok := call.Fold(facts, d); ok {
			calls = append(calls, c)
		}
	}
	return calls
}

// logged builds an inbound record from legs such as "Outbound/VoIP Call/7301/9-100/Call connected". The first is the master.
func logged(legs ...string) provider.Record {
	fields := make([]string, len(legs))
	for i, leg := range legs {
		words := strings.Split(leg, "/")
		var from, to int
		_, _ = fmt.Sscanf(words[3], "%d-%d", &from, &to)
		fields[i] = fmt.Sprintf(`"direction":%q,"action":%q,"extension":{"id":%s},"startTime":%q,"duration":%d,"result":%q,"master":%t`,
			words[0], words[1], words[2], pt.At(float64(from)).Format(time.RFC3339), to-from, words[4], i == 0)
	}
	return provider.Record{Kind: "call-log", Body: fmt.Appendf(nil,
		`{"id":"r1","telephonySessionId":"s-%s","type":"Voice","from":{"phoneNumber":%q},"to":{"phoneNumber":%q},%s,"legs":[{%s}]}`,
		pt.CallID, patient[1:], pt.Line, fields[0], strings.Join(fields, "},{"))}
}

func edited(r provider.Record, old, replacement string) provider.Record {
	r.Body = []byte(strings.ReplaceAll(string(r.Body), old, replacement))
	return r
}

const (
	in   = "Inbound/Phone Call/"
	ring = "Outbound/VoIP Call/"
)

var queueAnswerLogged = logged(in+"7200/0-134/Accepted", ring+"7301/6-14/Stopped", ring+"7302/6-134/Call connected")

func TestWhatARecordAloneProves(t *testing.T) {
	for name, test := range map[string]struct {
		record provider.Record
		want   call.Outcome
	}{
		"APhoneConnected":              {queueAnswerLogged, call.Answered},
		"APhoneConnectedForNoTime":     {logged(in+"7301/0-30/Accepted", ring+"7301/0-0/Accepted"), call.Missed},
		"OnlyAMenuAccepted":            {logged(in + "7100/0-8/Accepted"), call.Unknown},
		"Voicemail":                    {logged(in+"7100/0-95/Accepted", in+"7200/9-95/sent to voicemail"), call.Voicemail},
		"SaidToBeAbandoned":            {logged(in + "7200/0-47/Abandoned"), call.Abandoned},
		"QueuedUntilTheEnd":            {logged(in+"7100/0-47/Accepted", in+"7200/9-47/Missed", ring+"7301/9-20/No Answer"), call.Abandoned},
		"TheQueueLetGo":                {logged(in+"7100/0-47/Accepted", in+"7200/9-40/Missed", ring+"7301/9-40/No Answer"), call.Missed},
		"PerhapsStillQueued":           {logged(in+"7200/0-47/Missed", ring+"7301/0-20/No Answer"), call.Missed},
		"APhoneStoppedWithTheCaller":   {logged(in+"7301/0-20/Missed", ring+"7301/0-20/Stopped"), call.Abandoned},
		"APhoneRangOutAtTheEnd":        {logged(in+"7301/0-20/Missed", ring+"7301/0-20/No Answer"), call.Missed},
		"MissedWithNoPhone":            {logged(in + "7200/0-20/Missed"), call.Missed},
		"MissedThoughAMobileConnected": {logged(in+"7301/0-30/Missed", "Outbound/FindMe/7301/9-20/Call connected"), call.Missed},
		"MissedThoughAPhoneConnected":  {logged(in+"7301/0-30/Missed", ring+"7301/9-20/Call connected"), call.Missed},
		"HungUp":                       {logged(in + "7301/0-2/Hang Up"), call.Abandoned},
		"Busy":                         {logged(in + "7301/0-2/Busy"), call.Missed},
		"ANewResult":                   {logged(in + "7301/0-20/Teleported"), call.Unknown},
	} {
		for _, d := range []directory{listed, nil} {
			got := foldAll(t, d, nil, test.record)
			if len(got) != 1 || got[0].Outcome != test.want || !got[0].Settled || got[0].From != patient || got[0].WaitS != nil || !got[0].AnsweredAt.IsZero() {
				t.Errorf("%s, with %d listed: want %s, got %+v", name, len(d), test.want, got)
			}
		}
	}

	forwarded := foldAll(t, listed, nil, logged(in+"7301/0-60/Accepted", "Outbound/FindMe/7301/9-60/Call connected"))[0]
	if forwarded.Outcome != call.Answered || !forwarded.Inferred {
		t.Errorf("a forwarded call: %+v", forwarded)
	}
}

func TestRecordsThatAreNoCall(t *testing.T) {
	consultation := edited(edited(queueAnswerLogged, `"from":{`, `"from":{"extensionId":7301,`), `"type"`, `"transferee":{"telephonySessionId":"s-1"},"type"`)
	for name, record := range map[string]provider.Record{
		"Fax": edited(queueAnswerLogged, "Voice", "Fax"), "RingOut": edited(queueAnswerLogged, "Phone Call", "RingOut Web"), "Consultation": consultation,
	} {
		if got := foldAll(t, listed, queueAnswers, record); len(got) > 0 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestARecordLeavesAloneWhatEventsShowed(t *testing.T) {
	for name, test := range map[string]struct {
		events []pt.Event
		record provider.Record
	}{
		"Answered":  {queueAnswers, queueAnswerLogged},
		"Abandoned": {callerGivesUp, edited(logged(in+"7200/0-47/Missed", ring+"7301/6-20/No Answer"), patient[1:], "")},
		"Voicemail": {queueVoicemail, logged(in+"7200/0-95/Voicemail", ring+"7301/6-60/No Answer")},
		"Menu":      {slices.Concat(callerStays(8), direct(2, "7100", "Menu").does("0 Setup", "8 Disconnected")), logged(in + "7100/0-8/Accepted")},
	} {
		for _, d := range []directory{listed, nil} {
			want, got := foldAll(t, d, test.events)[0], foldAll(t, d, test.events, test.record)[0]
			if diff := cmp.Diff(pt.RecordOf(want), pt.RecordOf(got)); diff != "" {
				t.Errorf("%s, with %d listed (-events +record):\n%s", name, len(d), diff)
			}
		}
	}
}

func TestAnUnreadableRecordIsAnError(t *testing.T) {
	for _, r := range []provider.Record{
		edited(queueAnswerLogged, "startTime", "began"), edited(queueAnswerLogged, "telephonySessionId", "session"),
		{Kind: "session", Body: []byte(`[]`)}, {Kind: "new", Body: queueAnswerLogged.Body},
	} {
		if _, err := (ringcentral.Provider{}).Parse(vault.Event{Delivery: r.Delivery()}); err == nil || strings.Contains(err.Error(), patient[1:]) {
			t.Errorf("%s %s: %v", r.Kind, r.Body, err)
		}
	}
}
