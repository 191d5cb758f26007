package twilio

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// taskFacts reads a TaskRouter event. A task is a stay in a queue, and each
// reservation is a phone being rung.
func (c callback) taskFacts() ([]call.Fact, error) {
	if c.get("TaskAttributes") == "" {
		return nil, nil // about a worker or the workspace
	}
	var attributes struct {
		CallSID   string `json:"call_sid"`
		From      string `json:"from"`
		To        string `json:"to"`
		Direction string `json:"direction"`
	}
	// Attributes are the practice's own, so a field of another type is not an error.
	err := json.Unmarshal([]byte(c.get("TaskAttributes")), &attributes)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return nil, errors.New("its TaskAttributes is not JSON")
	}
	if attributes.CallSID == "" || attributes.Direction == "outbound" {
		return nil, nil // not a caller
	}

	base := c.taskTime(call.Fact{Call: attributes.CallSID})
	task := func(kind call.Kind, cause call.Cause) call.Fact {
		f := base
		f.Kind, f.Cause, f.Leg, f.Role = kind, cause, "task:"+c.get("TaskSid"), call.Queue
		f.QueueID, f.QueueName = c.get("TaskQueueSid"), c.get("TaskQueueName")
		return f
	}
	waited := func(f call.Fact) call.Fact {
		f.Waited = c.seconds("TaskAge")
		return f
	}
	reservation := func(kind call.Kind, cause call.Cause) call.Fact {
		f := base
		f.Kind, f.Cause, f.Role, f.Agent = kind, cause, call.Phone, c.get("WorkerName")
		f.Leg = "reservation:" + cmp.Or(c.get("ReservationSid"), c.get("WorkerSid"))
		return f
	}
	// Only an assigned task can wrap up, so these prove an answer even if its own event was lost.
	answeredEarlier := func(f call.Fact) call.Fact {
		f.At, f.Guessed, f.Inferred = time.Time{}, false, true
		return f
	}

	var facts []call.Fact
	switch c.get("EventType") {
	case "task.created", "task-queue.entered", "task-queue.moved":
		facts = append(facts, waited(task(call.Ringing, "")))
	case "reservation.created":
		facts = append(facts, waited(task(call.Ringing, "")), reservation(call.Ringing, ""))
	case "reservation.accepted":
		facts = append(facts, waited(task(call.Connected, "")), reservation(call.Connected, ""))
	case "reservation.timeout", "reservation.rejected":
		facts = append(facts, waited(task(call.Ringing, "")), reservation(call.Ended, call.RangOut))
	case "reservation.canceled", "reservation.rescinded":
		facts = append(facts, reservation(call.Ended, call.CutOff))
	case "reservation.wrapup", "reservation.completed":
		facts = append(facts, answeredEarlier(reservation(call.Connected, "")), reservation(call.Ended, ""))
	case "task.wrapup", "task.completed":
		facts = append(facts, answeredEarlier(task(call.Connected, "")), call.Fact{Call: base.Call, Kind: call.Released, At: base.At, Guessed: base.Guessed})
	case "task.canceled":
		facts = append(facts, waited(task(call.Ended, cancelCause(c.get("TaskCanceledReason")))))
	case "task.deleted", "task.system-deleted":
		// A finished task is deleted minutes later, so the time says nothing.
		gone := task(call.Ended, "")
		gone.At, gone.Guessed = time.Time{}, false
		facts = append(facts, gone)
	case "workflow.timeout":
		facts = append(facts, waited(task(call.Ended, call.RangOut)))
	default:
		return nil, nil
	}
	return append(facts, call.Fact{
		Call: base.Call, Leg: base.Call, Role: call.Caller, Kind: call.Began, Direction: call.Inbound,
		From: phone.Caller(attributes.From), To: phone.Address(attributes.To),
	}), nil
}

func cancelCause(reason string) call.Cause {
	switch reason = strings.ToLower(strings.ReplaceAll(reason, " ", "")); {
	case strings.Contains(reason, "hangup"), strings.Contains(reason, "hungup"):
		return call.HungUp
	case reason == "":
		return call.CutOff
	}
	// A time limit, or the practice's own words, such as "Callback requested".
	return call.RangOut
}

func (c callback) taskTime(f call.Fact) call.Fact {
	if ms, err := strconv.ParseInt(c.get("TimestampMs"), 10, 64); err == nil {
		f.At = time.UnixMilli(ms).UTC()
	} else if s, err := strconv.ParseInt(c.get("Timestamp"), 10, 64); err == nil {
		f.At = time.Unix(s, 0).UTC()
	} else if f.At, err = parseTime(c.get("Timestamp")); err != nil {
		return c.now(f)
	}
	return f
}
