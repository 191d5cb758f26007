package twilio

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"callvault/internal/call"
	"callvault/internal/call/staff"
)

// phoneSteps is what each event of a voice task makes of its worker's phone. A worker keeps an
// available activity during a call, so only these tell that they are not idle. The
// sequence settles a tie: one task's wrap-up and end come before the next one's offer.
var phoneSteps = map[string]struct {
	state    staff.State
	sequence int64
}{
	"reservation.wrapup": {staff.Away, 1}, "task.wrapup": {staff.Away, 1},
	"reservation.completed": {staff.Free, 2}, "task.completed": {staff.Free, 2},
	"reservation.timeout": {staff.Free, 2}, "reservation.rejected": {staff.Free, 2},
	"reservation.canceled": {staff.Free, 2}, "reservation.rescinded": {staff.Free, 2},
	"reservation.created": {staff.Ringing, 3}, "reservation.accepted": {staff.Talking, 4},
}

// staffFacts reads what a TaskRouter event says of its worker.
func (c callback) staffFacts() []staff.Fact {
	f := staff.Fact{Person: c.get("WorkerSid"), Name: c.get("WorkerName")}
	if f.Person == "" {
		return nil
	}
	f.At = c.taskTime(call.Fact{}).At
	event := c.get("EventType")
	step, ofTask := phoneSteps[event]
	switch {
	case ofTask && c.isVoiceTask():
		f.Aspect, f.State, f.Sequence = staff.Phone, step.state, step.sequence
	case event == "worker.deleted":
		f.Aspect, f.State = staff.Presence, staff.Gone
	case event == "worker.activity.update", event == "worker.created":
		f.Aspect, f.Activity, f.Label = staff.Presence, c.get("WorkerActivitySid"), c.get("WorkerActivityName")
		f.State, f.FullName = usualMeaning(f.Label), fullName(c.get("WorkerAttributes"))
		if version := c.seconds("WorkerVersion"); version != nil {
			f.Sequence = int64(*version)
		}
	default:
		return nil
	}
	return []staff.Fact{f}
}

// fullName reads a worker's attributes as Flex writes them. Its friendly name is often only a sign-in.
func fullName(attributes string) string {
	var worker struct {
		FullName string `json:"full_name"`
	}
	_ = json.Unmarshal([]byte(attributes), &worker) // They are the practice's own, and may be anything.
	return worker.FullName
}

// isVoiceTask leaves out chats, which do not keep anyone from the phone.
func (c callback) isVoiceTask() bool {
	var attributes struct {
		CallSID string `json:"call_sid"`
	}
	return c.get("TaskChannelUniqueName") == "voice" || json.Unmarshal([]byte(c.get("TaskAttributes")), &attributes) == nil && attributes.CallSID != ""
}

// usualMeanings has the names that leave no doubt. An event does not say whether
// its activity is available, so any other name is not known until the API is read.
var usualMeanings = map[string]staff.State{
	"available": staff.Free, "idle": staff.Free, "ready": staff.Free,
	"offline": staff.Offline, "loggedout": staff.Offline, "signedout": staff.Offline,
	"unavailable": staff.Away, "away": staff.Away, "break": staff.Away, "onbreak": staff.Away, "lunch": staff.Away, "meeting": staff.Away,
	"training": staff.Away, "busy": staff.Away, "reserved": staff.Away, "wrapup": staff.Away,
}

func usualMeaning(name string) staff.State {
	return usualMeanings[strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)]
}

// activityMeaning is for an activity as the API lists it. The workspace's default is where workers start, and so is signed out.
func activityMeaning(name string, available, isDefault bool) staff.State {
	usual := usualMeaning(name)
	switch {
	case available:
		return staff.Free
	case usual == staff.Free:
		return staff.Away
	case usual == "" && isDefault:
		return staff.Offline
	}
	return cmp.Or(usual, staff.Away)
}
