package twilio_test

import (
	"slices"
	"testing"

	"callvault/internal/call"
	pt "callvault/internal/testkit/providertest"
)

var (
	voiceURL  = parent(0, "CallStatus=ringing")
	ringsOne  = []pt.Event{voiceURL, child(pt.Phone1, 5, 0, "initiated"), child(pt.Phone1, 6, 1, "ringing")}
	voicemail = form(63, "CallSid="+pt.CallID, "RecordingSid=RE"+pt.CallID, "RecordingStatus=completed", "RecordingSource=RecordVerb", "RecordingDuration=22")
	pickedUp  = slices.Concat(ringsOne, []pt.Event{
		child(pt.Phone1, 25, 2, "in-progress"), child(pt.Phone1, 35, 3, "completed", "CallDuration=10"), final(41, "completed", 41),
	})
)

func then(events []pt.Event, more ...pt.Event) []pt.Event { return slices.Concat(events, more) }

func inbound(outcome call.Outcome, wait, talk, total int32, change ...func(*pt.Record)) pt.Record {
	r := pt.Record{Direction: call.Inbound, Outcome: outcome, From: patient, To: pt.Line, Wait: wait, Talk: talk, Total: total}
	for _, apply := range change {
		apply(&r)
	}
	return r
}

func by(agent string) func(*pt.Record) { return func(r *pt.Record) { r.Agent = agent } }
func in(queue string) func(*pt.Record) { return func(r *pt.Record) { r.Queue = queue } }
func inferred(r *pt.Record)            { r.Inferred = true }
func withheld(r *pt.Record)            { r.From = "" }

var sequences = []pt.Sequence{
	{Name: "A_TwoPhonesRingAndOneAnswers", Want: inbound(call.Answered, 9, 120, 134, by(pt.Phone1)), Events: then(ringsOne,
		child(pt.Phone2, 5, 0, "initiated"), child(pt.Phone2, 6, 1, "ringing"),
		child(pt.Phone1, 14, 2, "in-progress"), child(pt.Phone2, 14, 2, "no-answer"),
		child(pt.Phone1, 134, 3, "completed", "CallDuration=120", "Duration=2"),
		parent(134, "DialCallStatus=completed", "DialCallSid="+childSID(pt.Phone1), "DialCallDuration=120", "DialBridged=true"),
		final(134, "completed", 134, "Duration=3"))},
	{Name: "B_CallerGivesUp", Want: inbound(call.Abandoned, 14, 0, 19), Events: then(ringsOne,
		final(19, "completed", 19), child(pt.Phone1, 19, 2, "no-answer", "CallDuration=0"),
		parent(19, "CallStatus=completed", "DialCallStatus=no-answer", "DialBridged=false"))},
	{Name: "B_PassiveSlotsOnly", Want: inbound(call.Abandoned, 14, 0, 19), Events: then(ringsOne[1:],
		final(19, "completed", 19), child(pt.Phone1, 19, 2, "canceled", "CallDuration=0"))},
	{Name: "B_AnswerOnBridge", Want: inbound(call.Abandoned, 14, 0, 14), Events: then(ringsOne[1:],
		final(19, "no-answer", 0), child(pt.Phone1, 19, 2, "no-answer", "CallDuration=0"))},
	{Name: "C_RingsOutAndLeavesAMessage", Want: inbound(call.Voicemail, 25, 0, 60), Events: then(ringsOne,
		child(pt.Phone1, 30, 2, "no-answer", "SipResponseCode=487"), parent(30, "DialCallStatus=no-answer", "DialBridged=false"),
		parent(60, "CallStatus=completed", "Digits=hangup", "RecordingDuration=22"), final(60, "completed", 60), voicemail)},
	{Name: "C_BeforeTheRecordingArrives", Want: inbound(call.Missed, 25, 0, 60), Events: then(ringsOne[1:],
		child(pt.Phone1, 30, 2, "no-answer"), final(60, "completed", 60))},
	{Name: "D_VoicemailFailsTheScreen", Want: inbound(call.Missed, 30, 0, 41), Events: then(pickedUp,
		parent(35, "DialCallStatus=completed", "DialBridged=false"))},
	{Name: "D_WithoutTheAction", Want: inbound(call.Answered, 20, 10, 41, by(pt.Phone1), inferred), Events: pickedUp},
	{Name: "D_ThroughEventStreams", Want: inbound(call.Missed, 30, 0, 41), Events: then(pickedUp, streamed(45, map[string]pt.Event{
		"voice.twiml.dial.finished":            parent(35, "DialCallStatus=completed", "DialBridged=false", "DialCallSid="+childSID(pt.Phone1)),
		"voice.status-callback.call.completed": final(41, "completed", 41),
		"eventstreams.test-event":              form(0),
	}))},
	{Name: "E_QueueAnswered", Want: inbound(call.Answered, 75, 180, 260, in("QU1")), Events: []pt.Event{
		voiceURL,
		parent(5, "QueueSid=QU1", "QueuePosition=2", "QueueTime=0"), parent(65, "QueueSid=QU1", "QueuePosition=1", "QueueTime=60"),
		parent(80, "QueueSid=QU1", "QueueTime=75", "DequeingCallSid="+pt.CallID+"agent"),
		parent(260, "QueueSid=QU1", "QueueResult=bridged", "QueueTime=75"), final(260, "completed", 260),
		final(260, "completed", 185, "CallSid="+pt.CallID+"agent", "From="+pt.Phone1),
	}},
	{Name: "F_WithheldCallerLeavesTaskRouter", Want: inbound(call.Abandoned, 95, 0, 100, in("Reception"), withheld), Events: []pt.Event{
		parent(0, "CallStatus=ringing", "From=Anonymous"),
		task(5, "task.created", "Anonymous"), task(5, "task-queue.entered", "Anonymous"),
		task(20, "reservation.created", "Anonymous", "ReservationSid=WR1"), task(50, "reservation.timeout", "Anonymous", "ReservationSid=WR1"),
		task(100, "task.canceled", "Anonymous", "TaskCanceledReason=hangup"),
		parent(100, "From=Anonymous", "QueueSid=QU1", "QueueResult=hangup", "QueueTime=95"), final(100, "completed", 100, "From=Anonymous"),
	}},
	{Name: "TaskRouterAnswered", Want: inbound(call.Answered, 25, 60, 95, in("Reception"), by("Desk 1")), Events: []pt.Event{
		task(5, "task.created", patient), task(20, "reservation.created", patient, "ReservationSid=WR1", "WorkerName=Desk 1"),
		task(30, "reservation.accepted", patient, "ReservationSid=WR1", "WorkerName=Desk 1"),
		task(90, "task.wrapup", patient), final(95, "completed", 95), task(150, "task.completed", patient),
	}},
	{Name: "LoneLegAnswered", Want: inbound(call.Answered, 8, 60, 68, inferred), Events: []pt.Event{
		progress(0, 0, "ringing"), progress(8, 1, "in-progress"), progress(68, 2, "completed", "CallDuration=60"),
	}},
	{Name: "LoneLegAbandoned", Want: inbound(call.Abandoned, 12, 0, 12), Events: []pt.Event{
		progress(0, 0, "ringing"), progress(12, 1, "no-answer", "CallDuration=0"),
	}},
	{Name: "OnlyCompletedIsUnknown", Want: inbound(call.Unknown, pt.Unknown, pt.Unknown, 40), Events: []pt.Event{final(40, "completed", 40)}},
	{Name: "TrunkPickUpIsUnknown", Want: inbound(call.Unknown, pt.Unknown, pt.Unknown, 68), Events: []pt.Event{
		progress(0, 0, "ringing", "Direction=trunking-originating"), progress(8, 1, "in-progress", "Direction=trunking-originating"),
		progress(68, 2, "completed", "CallDuration=60", "Direction=trunking-originating"),
	}},
	{Name: "LostEndOfARingingPhoneIsUnknown", Want: inbound(call.Unknown, pt.Unknown, pt.Unknown, 50), Events: then(ringsOne, final(50, "completed", 50))},
	{Name: "BusyPhoneIsMissed", Want: inbound(call.Missed, 2, 0, 7), Events: then(ringsOne, child(pt.Phone1, 7, 2, "busy"), final(7, "completed", 7))},
	{Name: "RingingOutAtTheEndIsMissed", Want: inbound(call.Missed, 25, 0, 30), Events: then(ringsOne,
		child(pt.Phone1, 30, 2, "no-answer"), parent(30, "DialCallStatus=no-answer", "DialCallSid="+childSID(pt.Phone1)), final(30, "completed", 30))},
	{Name: "RingingOutAtTheEndIsMissedWhateverPhoneItWas", Want: inbound(call.Missed, 25, 0, 30), Events: then(ringsOne,
		child(pt.Phone1, 30, 2, "no-answer"), parent(30, "DialCallStatus=no-answer"), final(30, "completed", 30))},
	{Name: "GivesUpOnTheSecondDial", Want: inbound(call.Abandoned, 35, 0, 40), Events: then(ringsOne,
		child(pt.Phone1, 30, 2, "no-answer"), parent(30, "DialCallStatus=no-answer"),
		child(pt.Phone2, 30, 0, "initiated"), child(pt.Phone2, 40, 1, "canceled"), final(40, "completed", 40))},
	{Name: "QueueSeenOnlyByItsResultHasNoTalk", Want: inbound(call.Answered, 75, pt.Unknown, 260, in("QU1")), Events: []pt.Event{
		voiceURL, parent(260, "QueueSid=QU1", "QueueResult=bridged", "QueueTime=75"), final(260, "completed", 260),
	}},
	{Name: "QueueWhoseAgentStatesTheTalk", Want: inbound(call.Answered, 75, 180, 260, in("QU1")), Events: []pt.Event{
		parent(260, "QueueSid=QU1", "QueueResult=bridged", "QueueTime=75"), final(260, "completed", 260),
		parent(260, "CallSid="+pt.CallID+"agent", "DequeueResult=bridged", "DequeuedCallSid="+pt.CallID, "DequeuedCallQueueTime=75", "DequeuedCallDuration=180"),
	}},
	{Name: "OverflowsToASecondQueue", Want: inbound(call.Answered, 90, 105, 200, in("QU2")), Events: []pt.Event{
		parent(65, "QueueSid=QU1", "QueueResult=leave", "QueueTime=60"),
		parent(200, "QueueSid=QU2", "QueueResult=bridged", "QueueTime=30"), final(200, "completed", 200),
	}},
	{Name: "RingsOutAndThenQueues", Want: inbound(call.Answered, 75, 100, 180, in("QU1")), Events: then(ringsOne,
		child(pt.Phone1, 30, 2, "no-answer"), parent(180, "QueueSid=QU1", "QueueResult=bridged", "QueueTime=50"), final(180, "completed", 180))},
	{Name: "TaskMovesQueueAndIsCancelledByThePractice", Want: inbound(call.Missed, 45, 0, 51, in("Overflow")), Events: []pt.Event{
		task(5, "task.created", patient), task(35, "task-queue.entered", patient, "TaskQueueSid=WQ2", "TaskQueueName=Overflow"),
		task(50, "task.canceled", patient, "TaskQueueSid=WQ2", "TaskQueueName=Overflow", "TaskCanceledReason=Callback requested"),
		final(51, "completed", 51), task(400, "task.deleted", patient),
	}},
	{Name: "OnlyTheEndOfAnUnansweredCall", Want: inbound(call.Abandoned, pt.Unknown, 0, pt.Unknown), Events: []pt.Event{final(9, "no-answer", 0)}},
	{Name: "FullQueueIsMissed", Want: inbound(call.Missed, pt.Unknown, 0, 9), Events: []pt.Event{
		parent(5, "QueueResult=queue-full"), final(9, "completed", 9),
	}},
	{Name: "RecordedConversationIsNoVoicemail", Want: inbound(call.Unknown, pt.Unknown, pt.Unknown, 40), Events: []pt.Event{
		final(40, "completed", 40),
		form(43, "CallSid="+pt.CallID, "RecordingSid=RE"+pt.CallID, "RecordingStatus=completed", "RecordingSource=DialVerb", "RecordingDuration=22"),
	}},
	{
		Name: "SoftphoneCallsOut",
		Want: pt.Record{Direction: call.Outbound, Outcome: call.Answered, Inferred: true, From: pt.Line, To: patient, Agent: "client:desk1", Wait: 7, Talk: 30, Total: 38},
		Events: []pt.Event{
			child(patient, 1, 0, "initiated", "From="+pt.Line), child(patient, 38, 1, "completed", "From="+pt.Line, "CallDuration=30"),
			final(38, "completed", 38, "From=client:desk1", "To="),
		},
	},
}

func TestLiveStatesFollowTheCall(t *testing.T) {
	want := map[string][]call.State{
		"A_TwoPhonesRingAndOneAnswers":     {"menu", "waiting", "waiting", "waiting", "waiting", "talking", "talking", "ended", "ended", "ended"},
		"C_RingsOutAndLeavesAMessage":      {"menu", "waiting", "waiting", "menu", "menu", "ended", "ended", "ended"},
		"E_QueueAnswered":                  {"menu", "waiting", "waiting", "talking", "ended", "ended", "ended"},
		"F_WithheldCallerLeavesTaskRouter": {"menu", "waiting", "waiting", "waiting", "waiting", "ended", "ended", "ended"},
		"TaskRouterAnswered":               {"waiting", "waiting", "talking", "ended", "ended", "ended"},
		"LoneLegAnswered":                  {"waiting", "talking", "ended"},
	}
	for name, states := range want {
		events := sequences[slices.IndexFunc(sequences, func(s pt.Sequence) bool { return s.Name == name })].Events
		var got []call.State
		for i := range events {
			got = append(got, suite.Fold(t, events[:i+1]).State)
		}
		if !slices.Equal(got, states) {
			t.Errorf("%s went %v, want %v", name, got, states)
		}
	}
}

func TestRingingPhonePlacesTheCallBeforeItsParentReports(t *testing.T) {
	c := suite.Fold(t, ringsOne[1:])
	if c.SiteID != 1 || c.Direction != call.Inbound || c.From != patient || !c.WaitingSince.Equal(pt.At(5)) {
		t.Errorf("got %+v", c)
	}
}
