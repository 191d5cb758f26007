package twilio_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
)

const (
	deskPhone = "sip:desk1@north.sip.example.com"
	deskSID   = pt.CallID + "desk"
	secondSID = pt.CallID + "second"

	waits  = "StartConferenceOnEnter=false"
	starts = "StartConferenceOnEnter=true"
)

func participant(at float64, sid, event string, pairs ...string) pt.Event {
	return form(at, append([]string{
		"ConferenceSid=CF" + pt.CallID, "CallSid=" + sid, "StatusCallbackEvent=participant-" + event, "Timestamp=" + pt.At(at).Format(time.RFC1123Z),
	}, pairs...)...)
}

// placed is the end of a leg that the REST API dialled from the practice's line.
func placed(at float64, sid, to, status string, duration int, pairs ...string) pt.Event {
	return final(at, status, duration, append([]string{"CallSid=" + sid, "Direction=outbound-api", "From=" + pt.Line, "To=" + to}, pairs...)...)
}

func outbound(agent string, wait, talk, total int32) pt.Record {
	return pt.Record{
		Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: patient, Agent: agent, Wait: wait, Talk: talk, Total: total,
	}
}

var (
	conferenceAnswered = []pt.Event{
		participant(5, pt.CallID, "join"), participant(20, deskSID, "join"), participant(200, pt.CallID, "leave"),
		placed(200, deskSID, pt.Phone1, "completed", 181), final(200, "completed", 200),
	}
	ringsPatient = []pt.Event{
		child(patient, 10, 0, "initiated", "From="+pt.Line), child(patient, 17, 1, "in-progress", "From="+pt.Line),
		child(patient, 47, 2, "completed", "From="+pt.Line, "CallDuration=30"),
	}
	// Phone2 stands for another line of the same site here. Its greeting picks up at once.
	overflows = []pt.Event{
		child(pt.Phone2, 0, 0, "initiated"), child(pt.Phone2, 2, 1, "in-progress"), child(pt.Phone2, 47, 2, "completed", "CallDuration=45"),
		parent(47, "DialCallStatus=completed", "DialCallSid="+childSID(pt.Phone2), "DialBridged=true"), final(47, "completed", 47),
		final(47, "completed", 45, "CallSid="+secondSID, "To="+pt.Phone2, "ForwardedFrom="+pt.Line),
	}
)

var joinedSequences = []pt.Sequence{
	{Name: "ConferenceAnswered", Want: inbound(call.Answered, 15, 180, 200, by(pt.Phone1)), Events: conferenceAnswered},
	{Name: "ConferenceHoldIsNotTalk", Want: inbound(call.Answered, 15, 150, 200, by(pt.Phone1)), Events: then(conferenceAnswered,
		participant(60, pt.CallID, "hold"), participant(90, pt.CallID, "unhold"))},
	{Name: "ConferenceHoldIsNotTalkUnderTaskRouter", Want: inbound(call.Answered, 14, 151, 200, in("Reception"), by("Desk 1")), Events: then(conferenceAnswered,
		task(19, "reservation.accepted", patient, "ReservationSid=WR1", "WorkerName=Desk 1"),
		participant(60, pt.CallID, "hold"), participant(90, pt.CallID, "unhold"))},
	{Name: "ConferenceWhoseDeskJoinWasLost", Want: inbound(call.Answered, 14, 181, 200, by(pt.Phone1)), Events: []pt.Event{
		participant(5, pt.CallID, "join"), participant(200, deskSID, "leave"), placed(200, deskSID, pt.Phone1, "completed", 181), final(200, "completed", 200),
	}},
	{Name: "ConferenceWithAWildTime", Want: inbound(call.Answered, 14, 181, 200, by(pt.Phone1)), Events: slices.Replace(slices.Clone(conferenceAnswered), 1, 2,
		participant(20, deskSID, "join", "Timestamp=Sun, 01 Jan 2062 00:00:00 +0000"))},
	{Name: "ConferenceWhoseDeskNeverReports", Want: inbound(call.Answered, 15, 180, 200, inferred), Events: slices.Delete(slices.Clone(conferenceAnswered), 3, 4)},
	{Name: "ConferenceWithASoftphoneWaitingInIt", Want: inbound(call.Answered, 0, 55, 60, by("client:desk1")), Events: []pt.Event{
		participant(-300, deskSID, "join"), participant(5, pt.CallID, "join"), participant(60, pt.CallID, "leave"), final(60, "completed", 60),
		final(900, "completed", 1200, "CallSid="+deskSID, "From=client:desk1", "To="),
	}},
	{Name: "ConferenceStartedFromAnUnmappedNumber", Want: inbound(call.Answered, 15, 180, 200, inferred), Events: []pt.Event{
		participant(5, pt.CallID, "join", waits), participant(20, deskSID, "join", starts), participant(200, pt.CallID, "leave"),
		participant(200, deskSID, "leave"), final(200, "completed", 200), final(200, "completed", 183, "CallSid="+deskSID, "From=+12025550177"),
	}},
	{Name: "ConferenceAbandonedWhileADeskRings", Want: inbound(call.Abandoned, 45, 0, 50), Events: []pt.Event{
		participant(5, pt.CallID, "join"), participant(35, deskSID, "leave", "ParticipantCallStatus=no-answer"),
		placed(35, deskSID, "+12025550177", "no-answer", 0), participant(50, pt.CallID, "leave"), final(50, "completed", 50),
	}},
	{Name: "ConferenceWhoseDeskComesTooLate", Want: inbound(call.Abandoned, 45, 0, 50), Events: []pt.Event{
		participant(5, pt.CallID, "join"), participant(50, pt.CallID, "leave"), final(50, "completed", 50),
		participant(52, deskSID, "join"), placed(58, deskSID, pt.Phone1, "completed", 6),
	}},
	{Name: "ConferenceTakenByAMachine", Want: inbound(call.Abandoned, 195, 0, 200), Events: then(conferenceAnswered,
		form(23, "CallSid="+deskSID, "AnsweredBy=machine_start"))},
	{Name: "ConferenceTimesOutToVoicemail", Want: inbound(call.Voicemail, 25, 0, 60), Events: []pt.Event{
		participant(5, pt.CallID, "join"), participant(30, pt.CallID, "leave", "ReasonParticipantLeft=participant_updated_via_api"),
		final(60, "completed", 60), voicemail,
	}},
	{
		Name: "ConferenceCallsOutAndHolds",
		Want: pt.Record{Direction: call.Outbound, Outcome: call.Answered, From: pt.Line, To: patient, Agent: "client:desk1", Wait: 8, Talk: 40, Total: 68},
		Events: []pt.Event{
			participant(0, deskSID, "join"), progress(2, 0, "initiated", "Direction=outbound-api", "From="+pt.Line, "To="+patient),
			participant(10, pt.CallID, "join"), participant(20, pt.CallID, "hold"), participant(40, pt.CallID, "unhold"),
			placed(70, pt.CallID, patient, "completed", 60, "SequenceNumber=1"), placed(70, deskSID, "client:desk1", "completed", 70),
		},
	},
	{Name: "DeskPhoneCallsOut", Want: outbound(deskPhone, 7, 30, 38), Events: then(ringsPatient,
		final(47, "completed", 38, "From="+deskPhone, "To=sip:2025550143@north.sip.us1.example.com:5060"))},
	{Name: "DeskPhoneKnownByItsNumberCallsOut", Want: outbound(pt.Phone1, 7, 30, 38), Events: then(ringsPatient,
		final(47, "completed", 38, "From=sip:"+pt.Phone1+"@north.sip.example.com", "To=sip:2025550143@north.sip.example.com"))},
	{Name: "PatientArrivesBySIP", Want: inbound(call.Abandoned, 14, 0, 19), Events: then(ringsOne[1:], child(pt.Phone1, 19, 2, "canceled"),
		final(19, "completed", 19, "From=sip:"+patient+"@north.sip.example.com", "To=sip:"+pt.Line+"@north.sip.example.com"))},
	{Name: "ClickToCall", Want: outbound(pt.Phone1, 7, 30, 38), Events: then(ringsPatient, placed(47, pt.CallID, pt.Phone1, "completed", 38))},
	{
		Name: "ClickToCallThatThePatientDoesNotAnswer",
		Want: pt.Record{Direction: call.Outbound, Outcome: call.Missed, From: pt.Line, To: patient, Agent: "client:desk1", Wait: 20, Total: 21},
		Events: []pt.Event{
			ringsPatient[0], child(patient, 30, 1, "no-answer", "From="+pt.Line), placed(30, pt.CallID, "client:desk1", "completed", 21),
		},
	},
	{Name: "OverflowThatTellsNoMoreIsUnknown", Want: inbound(call.Unknown, pt.Unknown, pt.Unknown, 47), Events: overflows},
	{Name: "OverflowAnsweredAtTheOtherLine", Want: inbound(call.Answered, 5, 35, 47, by(pt.Phone1), inferred), Events: then(overflows,
		child(pt.Phone1, 7, 0, "initiated", "ParentCallSid="+secondSID), child(pt.Phone1, 47, 1, "completed", "ParentCallSid="+secondSID, "CallDuration=35"))},
	{Name: "OverflowToTheOtherLinesVoicemail", Want: inbound(call.Voicemail, 47, 0, 47), Events: then(overflows,
		form(50, "CallSid="+secondSID, "RecordingSid=RE"+pt.CallID, "RecordingStatus=completed", "RecordingSource=RecordVerb", "RecordingDuration=22"))},
}

func TestAConferencesCallerWaitsAndTalksBeforeAnyLegReports(t *testing.T) {
	for i, want := range []call.State{call.StateWaiting, call.StateTalking, call.StateEnded} {
		if c := suite.Fold(t, conferenceAnswered[:i+1]); c.State != want || c.ProviderCallID != pt.CallID {
			t.Errorf("after %d events %s is %s, want %s", i+1, c.ProviderCallID, c.State, want)
		}
	}
}

func TestAMachineThatPicksUpOurCallIsMarked(t *testing.T) {
	end := placed(40, pt.CallID, patient, "completed", 35)
	for name, c := range map[string]struct {
		events []pt.Event
		want   bool
	}{
		"in the status callback": {[]pt.Event{placed(40, pt.CallID, patient, "completed", 35, "AnsweredBy=machine_end_beep")}, true},
		"in its own callback":    {[]pt.Event{end, form(9, "CallSid="+pt.CallID, "AnsweredBy=machine_start")}, true},
		"a person":               {[]pt.Event{end, form(9, "CallSid="+pt.CallID, "AnsweredBy=human")}, false},
		"on another call's leg":  {[]pt.Event{end, form(9, "CallSid="+secondSID, "AnsweredBy=machine_start")}, false},
	} {
		if got := suite.Fold(t, c.events); got.Machine != c.want || got.Direction != call.Outbound {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestACallerWhomTheAppRejectsIsBlocked(t *testing.T) {
	for verbs, want := range map[string]bool{`<Reject/>`: true, `<Reject reason="rejected"/>`: true, `<Reject reason="busy"/>`: false, `<Dial/>`: false} {
		r := &rig{t: t, clock: apptest.NewClock(pt.At(3600)), held: map[string]bool{}, facts: map[string][]call.Fact{}}
		r.keep([]provider.Record{eventsOf(`"direction":"inbound"`, verbs), rowOf("CA1", "", "inbound", "busy", 0, 0, fmt.Sprintf(`"from":%q`, patient))}, nil)
		if c := r.call("CA1"); c.Blocked != want || c.Outcome != call.Missed {
			t.Errorf("%s: %+v", verbs, c)
		}
	}
}
