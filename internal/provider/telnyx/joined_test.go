package telnyx_test

import (
	"testing"
	"time"

	"callvault/internal/call"
	pt "callvault/internal/testkit/providertest"
)

const room = "conference_id=" + pt.CallID + "room"

func calledOut(agent string, wait, talk, total int32) pt.Record {
	return pt.Record{Direction: call.Outbound, Outcome: call.Answered, From: pt.Line, To: patient, Agent: agent, Wait: wait, Talk: talk, Total: total}
}

func texmlOut(at float64, sequence int, status string, pairs ...string) pt.Event {
	return texml(at, sequence, status, time.RFC3339, append([]string{"From=" + pt.Line, "To=" + patient}, pairs...)...)
}

// deskInConference is a desk's leg, with more of each payload as "name=value" pairs.
func deskInConference(pairs ...string) []pt.Event {
	on := func(at float64, eventType string, more ...string) pt.Event {
		return leg{"B", pt.Line, desk, 3}.on(at, eventType, append(more, pairs...)...)
	}
	return []pt.Event{
		on(3, "call.initiated", "direction=outgoing"), on(11, "call.answered"), on(12, "conference.participant.joined", room),
		on(193, "call.hangup", "hangup_cause=normal_clearing"),
	}
}

const deskSession = "call_session_id=" + pt.CallID + "desk"

func unlinkedDesk() []pt.Event {
	return []pt.Event{
		agent.on(45, "call.initiated", "direction=outgoing", deskSession), agent.on(51, "call.answered", deskSession),
		agent.on(52.02, "call.bridged", deskSession), agent.on(232.1, "call.hangup", "hangup_cause=normal_clearing", deskSession),
	}
}

var (
	waitsInConference = then(a.arrives(), a.on(2, "conference.participant.joined", room),
		a.hangsUp(192, "normal_clearing"), a.on(192, "conference.participant.left", room))
	clicked   = leg{"A", pt.Line, desk, 0}
	rungAfter = leg{"B", pt.Line, patient, 5}
	otherLine = leg{"B", pt.Line, pt.Phone2, 3}
	cameAgain = leg{"C", pt.Line, pt.Phone2, 3.2}
	deskThere = leg{"D", pt.Phone2, desk, 10}
)

// overflowTo transfers the call to another of our lines, whose desk rings until the caller gives up.
func overflowTo(session string) []pt.Event {
	there := "call_session_id=" + session
	return then(a.arrives(), otherLine.dialled(), a.on(3.1, "call.bridged"), otherLine.on(3.1, "call.bridged"), otherLine.on(4, "call.answered"),
		a.hangsUp(40, "normal_clearing"), otherLine.hangsUp(40, "normal_clearing"),
		cameAgain.on(3.2, "call.initiated", "direction=incoming", "state=parked", there), cameAgain.on(4, "call.answered", there),
		deskThere.on(10, "call.initiated", "direction=outgoing", there), deskThere.on(40, "call.hangup", "hangup_cause=originator_cancel", there),
		cameAgain.on(40, "call.hangup", "hangup_cause=normal_clearing", there))
}

var joinedSequences = []pt.Sequence{
	{Name: "ConferenceAnswered", Want: inbound(call.Answered, "", desk, 10, 180, 192), Events: then(waitsInConference, deskInConference()...)},
	{Name: "ConferenceAnsweredFromAnotherSession", Want: inbound(call.Answered, "", desk, 10, 180, 192), Events: then(waitsInConference,
		deskInConference(deskSession)...)},
	{Name: "BridgedFromAnotherSession", Want: inbound(call.Answered, "front-desk", desk, 42, 180, 232), Events: then(queueAnswers, unlinkedDesk()...)},
	{Name: "BridgedFromAnotherSessionToAMachine", Want: inbound(call.Voicemail, "front-desk", "", 222, 0, 232), Events: then(then(queueAnswers, unlinkedDesk()...),
		agent.on(54, "call.machine.detection.ended", "result=machine", deskSession))},
	{Name: "ConferenceAbandoned", Want: inbound(call.Abandoned, "", "", 190, 0, 192), Events: waitsInConference},
	{Name: "OverflowInAnotherSession", Want: inbound(call.Abandoned, "", "", 30, 0, 40), Events: overflowTo(pt.CallID + "second")},
	{Name: "OverflowInTheSameSession", Want: inbound(call.Abandoned, "", "", 37, 0, 40), Events: overflowTo(pt.CallID)},
	{Name: "DeskHolds", Want: inbound(call.Answered, "front-desk", desk, 42, 150, 232), Events: then(then(queueAnswers, agentsLeg...),
		agent.on(100, "call.hold"), agent.on(130, "call.unhold"))},
	{Name: "CallsOutAndHolds", Want: calledOut("", 6, 20, 36), Events: []pt.Event{
		outgoing.dialled(), outgoing.on(6, "call.answered"), outgoing.on(10, "call.hold"), outgoing.on(20, "call.unhold"), outgoing.hangsUp(36, "normal_clearing"),
	}},
	{Name: "ClickToCall", Want: inferred(calledOut(desk, 7, 30, 42)), Events: []pt.Event{
		clicked.dialled(), clicked.on(4, "call.answered"), rungAfter.dialled(), rungAfter.on(12, "call.answered"),
		rungAfter.hangsUp(42, "normal_clearing"), clicked.hangsUp(42, "normal_clearing"),
	}},
	{Name: "TeXMLGreetingIsNoAnswer", Want: inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 60), Events: []pt.Event{
		texml(0, 0, "in-progress", time.RFC3339), texml(60, 1, "completed", time.RFC3339, "CallDuration=60"),
	}},
	{Name: "TeXMLCallsOutWithNoDirection", Want: inferred(calledOut("", 8, 60, 68)), Events: []pt.Event{
		texmlOut(0, 0, "initiated"), texmlOut(8, 1, "in-progress"), texmlOut(68, 2, "completed", "CallDuration=60"),
	}},
	{Name: "TeXMLCallsOutAndReportsOnlyTheEnd", Want: inferred(calledOut("", pt.Unknown, 60, 60)), Events: []pt.Event{
		texmlOut(68, 0, "completed", "CallDuration=60"),
	}},
}

func TestMachinesAndBlockedCallersAreMarked(t *testing.T) {
	pickedUp := []pt.Event{outgoing.dialled(), outgoing.on(6, "call.answered"), outgoing.hangsUp(50, "normal_clearing")}
	for name, c := range map[string]struct {
		events           []pt.Event
		machine, blocked bool
	}{
		"a machine":               {then(pickedUp, outgoing.on(9, "call.machine.detection.ended", "result=machine")), true, false},
		"a person":                {then(pickedUp, outgoing.on(9, "call.machine.detection.ended", "result=human")), false, false},
		"the application rejects": {then(a.arrives()[:1], a.hangsUp(1, "call_rejected")), false, true},
		"a desk declines":         {then(a.arrives(), first.dialled(), first.hangsUp(9, "call_rejected"), a.hangsUp(12, "normal_clearing")), false, false},
		"a trunk declines":        {then(trunkRings, a.hangsUp(9, "call_rejected")), false, false},
	} {
		if got := suite.Fold(t, c.events); got.Machine != c.machine || got.Blocked != c.blocked {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
