package asterisktest

import (
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/provider/asterisk/ami"
)

var transferScenes = []scene{
	{"hold", func(t *take) {
		t.callIn("35")
		desk := t.answer(t.rings("101"), 2)
		t.hold(desk, 3)
		t.resume(desk, 5)
		t.hangUp(desk, 3, call.Answered, "423")
	}},
	{"the caller hangs up on hold", func(t *take) {
		t.callIn("23")
		t.hold(t.answer(t.rings("102"), 2), 3)
		t.hangUp(t.first, 5, call.Answered, "")
	}},
	{"a blind transfer", func(t *take) {
		t.callIn("30")
		desk := t.answer(t.rings("101"), 3)
		pause(4)
		t.transfer(desk, "106", nil)
		t.hangUp(t.answer(t.rings("106"), 4), 5, call.Answered, "419")
	}},
	{"a blind transfer that nobody takes", func(t *take) {
		t.callIn("31")
		desk := t.answer(t.rings("103"), 3)
		pause(4)
		t.transfer(desk, "106", nil)
		t.rings("106")
		t.truth.Stranded = true
		t.hangUp(t.first, 5, call.Answered, "420")
	}},
	{"an attended transfer", func(t *take) {
		t.callIn("32")
		t.consult(t.answer(t.rings("101"), 3), "107")
		t.hangUp(t.first, 5, call.Answered, "421")
	}},
	{"an attended transfer from a Local channel", func(t *take) {
		t.callIn("33")
		t.hangUp(t.consult(t.answer(t.rings("104"), 3), "108"), 5, call.Answered, "422")
	}},
	{"a transfer made while the colleague's phone still rings", func(t *take) {
		t.callIn("23")
		desk := t.answer(t.rings("102"), 3)
		t.hold(desk, 3)
		second, colleague := t.callColleague("102", "109")
		pause(2)
		t.transfer(desk, "109", second.first)
		second.end(call.Missed, "")
		t.hangUp(t.answer(colleague, 3), 5, call.Answered, "")
	}},
	{"an attended transfer by keys", func(t *take) {
		t.callIn("36")
		desk := t.answer(t.rings("101"), 3)
		pause(3)
		for _, key := range "*2" {
			pause(0.3)
			desk.press(key)
		}
		t.stopTalking()
		pause(1)
		for _, key := range "112#" {
			pause(0.3)
			desk.press(key)
		}
		colleague := t.ringsFor("", "112")
		pause(2)
		colleague.pickUp()
		pause(3)
		desk.hangUp()
		t.talkTo("112")
		t.hangUp(colleague, 5, call.Answered, "")
	}},
	{"a colleague picks up a ringing phone", func(t *take) {
		t.callIn("34")
		t.rings("110")
		pause(4)
		colleague := t.dial("111", "*8")
		t.awaitAnswer(colleague)
		t.talkTo("111")
		t.hangUp(colleague, 5, call.Answered, "")
	}},
	{"a call is parked and fetched", func(t *take) {
		t.callIn("23")
		desk := t.answer(t.rings("102"), 2)
		pause(3)
		t.transfer(desk, "70", nil)
		pause(5)
		colleague := t.dial("113", "71")
		t.awaitAnswer(colleague)
		t.talkTo("113")
		t.hangUp(colleague, 4, call.Answered, "")
	}},
}

// consult holds the caller, speaks to a colleague on a second line, and joins the two. It returns the colleague's phone.
func (t *take) consult(desk *leg, number string) *leg {
	t.hold(desk, 3)
	second, colleague := t.callColleague(desk.name, number)
	second.answer(colleague, 2)
	pause(3)
	t.transfer(desk, number, second.first)
	second.end(call.Answered, "")
	t.talkTo(number)
	return colleague
}

// callColleague begins an internal call, which has a Linkedid and a record of its own.
func (t *take) callColleague(desk, number string) (second *take, colleague *leg) {
	t.consulted = &take{pbx: t.pbx, truth: Call{Scene: t.truth.Scene + ": the word with the colleague", Agent: desk, Wait: NoWait}}
	t.consulted.begin(call.Internal, desk, number, t.dial(desk, number))
	return t.consulted, t.ringsFor(desk, number)
}

const clickToCall = "click to call"

var deskScenes = []scene{
	{"a call out is answered", func(t *take) {
		t.hangUp(t.answer(t.callOut("114"), 4), 6, call.Answered, "")
	}},
	{"a call out is given up", func(t *take) {
		t.callOut("114")
		t.hangUp(t.first, 5, call.Missed, "")
	}},
	{"a call out finds the line busy", func(t *take) {
		t.callOut("114").hangUp()
		t.dropped(call.Missed, "")
	}},
	{"a call out is put on hold", func(t *take) {
		t.answer(t.callOut("115"), 2)
		t.hold(t.first, 3)
		t.resume(t.first, 4)
		t.hangUp(t.first, 3, call.Answered, "")
	}},
	{"a call out is handed to a colleague", func(t *take) {
		patient := t.answer(t.callOut("116"), 2)
		pause(3)
		t.transfer(t.first, "117", nil)
		t.answer(t.ringsFor("", "117"), 1)
		t.hangUp(patient, 6, call.Answered, "")
	}},
	{clickToCall, func(t *take) {
		t.act(ami.Message{"Action": "Originate", "Channel": "PJSIP/120", "Context": "from-internal", "Exten": t.caller, "Priority": "1", "Async": "true"})
		t.truth.Agent = "120"
		desk := t.begin(call.Outbound, linePrefix+"00", "+1"+t.caller, t.ringsFor("", "120"))
		pause(3)
		desk.pickUp()
		patient := t.ringsFor("", t.caller)
		t.startWaiting()
		t.hangUp(t.answer(patient, 4), 5, call.Answered, "")
	}},
	{"one desk calls another", func(t *take) {
		t.truth.Agent = "118"
		t.begin(call.Internal, "118", "119", t.dial("118", "119"))
		t.hangUp(t.answer(t.ringsFor("118", "119"), 3), 4, call.Answered, "")
	}},
	{"a desk fetches its messages, which is no call", func(t *take) {
		t.dial("118", "*97")
		pause(3)
	}},
	{"staff sign in, pause and sign out", func(t *take) {
		for _, step := range [][3]string{
			{"QueueAdd", "302"}, {"QueueAdd", "303"}, {"QueuePause", "301", "true"}, {"QueuePause", "304", "true"},
			{"QueuePause", "304", "false"}, {"QueueRemove", "302"},
		} {
			t.act(ami.Message{"Action": step[0], "Queue": "450", "Interface": "PJSIP/" + step[1], "Paused": step[2], "Reason": "Lunch"})
			pause(1)
		}
	}},
}

func (t *take) act(action ami.Message) {
	if err := t.pbx.send(action); err != nil {
		t.fail(err.Error())
	}
}

// staffAtRest is the state of each queue member when no call is under way, before the scenes or after them.
func staffAtRest(afterScenes bool) map[string]staff.State {
	states := map[string]staff.State{"301": staff.Free, "304": staff.Free, "305": staff.Offline}
	for _, desk := range append(numbered(101, 105), numbered(201, 212)...) {
		states[desk] = staff.Free
	}
	if afterScenes {
		states["301"], states["302"], states["303"] = staff.Away, staff.Offline, staff.Free
	}
	return states
}
