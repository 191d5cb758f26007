package ringcentral_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/privacy"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// afterFiles is an hour after the calls in testdata.
var afterFiles = time.Date(2026, 3, 2, 16, 0, 0, 0, time.UTC)

// bodiesIn reads files that each hold an array of bodies.
func bodiesIn(t *testing.T, names ...string) (bodies []string) {
	t.Helper()
	for _, name := range names {
		text, err := os.ReadFile("testdata/" + name + ".json")
		var each []json.RawMessage
		if err == nil {
			err = json.Unmarshal(text, &each)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, body := range each {
			bodies = append(bodies, string(body))
		}
	}
	return bodies
}

func bodiesOf(events ...[]pt.Event) (bodies []string) {
	for _, e := range slices.Concat(events...) {
		bodies = append(bodies, e.Body)
	}
	return bodies
}

// swept stores records as a sweep does.
func swept(t *testing.T, p *pt.Practice, records ...provider.Record) {
	t.Helper()
	src, err := p.Sources.Find(t.Context(), p.Pool, "main")
	for _, r := range records {
		e := vault.Event{Delivery: r.Delivery(), SourceID: src.ID, Key: fmt.Sprint("record-", rand.Uint64()), Origin: vault.Sweep, ReceivedAt: p.Config.Now()}
		if pt.CheckHarmless(t, ringcentral.Provider{}, e); err == nil {
			_, err = vault.Hold(t.Context(), p.Pool, []vault.Event{e})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	p.Settle()
}

func TestEveryMissedRecordLeavesItsCallerOwed(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, afterFiles, pt.Line)
	bodies := bodiesIn(t, "rc-log-missed-no-legs", "rc-log-missed-rang-out")
	blocked := strings.NewReplacer("m1", "m9", "0150", "0159", "Missed", "Blocked").Replace(bodies[0])
	for _, body := range append(bodies, blocked) {
		swept(t, p, provider.Record{Kind: "call-log", Body: []byte(body)})
	}
	for _, c := range p.Calls() {
		if c.Outcome != call.Missed || c.Blocked != (c.ProviderCallID == "s-m9") {
			t.Errorf("got %+v", c.Call)
		}
	}
	if got := p.Owed(); !slices.Equal(got, []string{"+12025550150", "+12025550151", "+12025550153"}) {
		t.Errorf("owed a call: %v", got)
	}
}

func TestAMissedVerdictOverrulesOnlyAnInferredAnswer(t *testing.T) {
	record := logged(in+"7301/0-30/Missed", "Outbound/FindMe/7301/2-30/Call connected")
	mobile := who{number: 2, from: fromPatient, to: map[string]string{"phoneNumber": pt.Phone1}}
	for want, taker := range map[call.Outcome]who{call.Abandoned: mobile, call.Answered: direct(2, "7301", "Desk 1")} {
		events := slices.Concat(callerStays(30), taker.does("2 Proceeding", "20 Answered", "30 Disconnected"))
		if got := foldAll(t, listed, events, record); got[0].Outcome != want {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}

func TestHoldOnAnOutboundCallIsNotTalk(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, afterFiles, pt.Line)
	p.Deliver(1, bodiesIn(t, "rc-outbound-hold")...)
	want := pt.Record{Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: "+12025550143", Agent: "7301", Wait: 5, Talk: 30, Total: 65}
	if got := p.Calls(); len(got) != 1 || pt.RecordOf(got[0].Call) != want {
		t.Errorf("got %+v", got)
	}
}

func TestARecordSummarisedByAnOfflinePhoneIsReadFromItsLegs(t *testing.T) {
	record := func(to, legs string) provider.Record {
		return provider.Record{Kind: "call-log", Body: fmt.Appendf(nil,
			`{"id":"r1","telephonySessionId":"s-%s","startTime":%q,"duration":0,"direction":"Outbound","action":"VoIP Call","result":"IP Phone Offline",%s,`+
				`"legs":[{"direction":"Outbound","result":"IP Phone Offline","duration":0,"master":true},%s]}`, pt.CallID, pt.At(9).Format(time.RFC3339), to, legs)}
	}
	const (
		toDesk  = `"from":{"phoneNumber":"` + patient + `","extensionId":"7301"},"to":{"phoneNumber":"+12025550199","extensionNumber":"301"}`
		dialled = `"from":{"phoneNumber":"` + pt.Line + `","extensionId":"7301"},"to":{"phoneNumber":"` + patient + `"}`
		app     = `{"direction":"Outbound","legType":"PstnToSip","result":"Call connected","duration":600}`
	)
	arrival := fmt.Sprintf(`{"direction":"Inbound","result":"Accepted","startTime":%q,"duration":609,"from":{"phoneNumber":%q},"to":{"phoneNumber":%q}}`,
		pt.At(0).Format(time.RFC3339), patient, pt.Line)
	events := slices.Concat(callerStays(609), direct(2, "7301", "Desk 1").does("9 Proceeding", "14 Answered", "609 Disconnected"))
	answered := inbound(call.Answered, "", "Desk 1", pt.Unknown, pt.Unknown, 600)
	answered.To = ""

	for name, tt := range map[string]struct {
		events []pt.Event
		record provider.Record
		want   pt.Record
	}{
		"only phones":       {nil, record(toDesk, app), answered},
		"with its arrival":  {nil, record(toDesk, app+","+arrival), inbound(call.Answered, "", "", pt.Unknown, pt.Unknown, 609)},
		"beside its events": {events, record(toDesk, app), inbound(call.Answered, "", "Desk 1", 5, 595, 609)},
		"a call out": {nil, record(dialled, `{"direction":"Outbound","result":"Call connected","duration":600}`), pt.Record{
			Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: patient, Agent: "Desk 1", Wait: pt.Unknown, Talk: pt.Unknown, Total: 600,
		}},
	} {
		pt.CheckHarmless(t, ringcentral.Provider{}, vault.Event{Delivery: tt.record.Delivery()})
		if diff := cmp.Diff(tt.want, pt.RecordOf(foldAll(t, listed, tt.events, tt.record)[0])); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestALoggedNumberGainsOnlyItsOwnCountryCode(t *testing.T) {
	record := edited(logged("Outbound/VoIP Call/7301/0-4/No Answer"), patient[1:], patient)
	for _, digits := range []string{"202555016200", "31205550171", "5550162"} {
		if got := foldAll(t, listed, nil, edited(record, pt.Line, digits))[0]; got.To != digits {
			t.Errorf("%s became %s", digits, got.To)
		}
	}
	if got := foldAll(t, listed, nil, edited(queueAnswerLogged, patient[1:], patient[2:]))[0]; got.From != patient {
		t.Errorf("a national caller id became %s", got.From)
	}
}

// givesUp is a call of its own on which a desk rings unanswered.
func givesUp(session, from string) []pt.Event {
	caller, desk := outside, direct(2, "7301", "Desk 1")
	caller.session, caller.from = session, map[string]string{"phoneNumber": from}
	desk.session, desk.from = session, caller.from
	return slices.Concat(caller.does("-100 Setup", "-80 Disconnected"), desk.does("-100 Proceeding", "-80 Disconnected !"))
}

func TestANationalCallerIsRungBackFoundAndErased(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, pt.At(3600), pt.Line)
	p.Deliver(1, bodiesOf(givesUp("n", "(202) 555-0142"))...)
	if got := p.Owed(); !slices.Equal(got, []string{patient}) {
		t.Fatalf("owed a call: %v", got)
	}
	p.Deliver(2, bodiesOf(callsOut("Call"))...)
	if got := p.Owed(); len(got) > 0 {
		t.Errorf("still owed a call: %v", got)
	}

	for _, typed := range []string{patient, "202 555 0142"} {
		number, _ := phone.ParseNumber(typed)
		filter := report.Filter{Range: report.Range{Sites: []practice.Site{p.Site}}, Number: number}
		if page, err := report.NewReader(p.Pool, p.Config.Now).Calls(t.Context(), filter, report.Cursor{}, 10); err != nil || len(page.Calls) != 2 {
			t.Errorf("a search for %s found %d calls: %v", typed, len(page.Calls), err)
		}
	}
	caller, err := privacy.Find(t.Context(), p.Pool, patient)
	if err == nil {
		_, err = p.Eraser().Erase(t.Context(), caller, "a test")
	}
	if traces := p.Traces(apptest.AnySpelling(patient)); err != nil || caller.Calls != 2 || len(traces) > 0 {
		t.Errorf("erasing %d calls left %v: %v", caller.Calls, traces, err)
	}
}

func TestACallerIDIsWithheldOnceItIsOurs(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, pt.At(3600), pt.Line)
	p.Deliver(1, bodiesOf(givesUp("f", pt.Phone1))...)
	if got := p.Owed(); len(got) != 1 {
		t.Fatalf("owed a call: %v", got)
	}
	p.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), p.Site.ID, call.Place{Kind: call.PlaceNumber, Value: pt.Phone1}, nil)
	})
	apptest.Eventually(t, "the caller to read as withheld", func() bool { return p.Calls()[0].From == "" && len(p.Owed()) == 0 })
}
