package twiliosim

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// offerTime is how long a worker's screen rings before they accept.
const offerTime = 3 * time.Second

// task follows a call that <Enqueue> handed to TaskRouter.
func task(c *sim.Call) []sim.Webhook {
	events := []taskEvent{
		{kind: "task.created", at: c.WaitStart(), status: "pending"},
		{kind: "task-queue.entered", at: c.WaitStart(), status: "pending"},
	}
	switch c.Outcome {
	case call.Answered:
		events = append(events,
			taskEvent{kind: "reservation.created", at: c.WaitEnd().Add(-min(offerTime, c.Wait)), status: "reserved"},
			taskEvent{kind: "reservation.accepted", at: c.WaitEnd(), status: "assigned"},
			taskEvent{kind: "task.wrapup", at: c.TalkEnd(), status: "wrapping"},
			taskEvent{kind: "task.completed", at: c.TalkEnd().Add(5 * time.Second), status: "completed"},
		)
	case call.Abandoned:
		events = append(events, taskEvent{kind: "task.canceled", at: c.WaitEnd(), status: "canceled", reason: "hangup"})
	default:
		events = append(events,
			taskEvent{kind: "workflow.timeout", at: c.WaitEnd(), status: "pending"},
			taskEvent{kind: "task.canceled", at: c.WaitEnd(), status: "canceled", reason: "Task canceled on Workflow timeout"},
		)
	}
	hooks := make([]sim.Webhook, len(events))
	for i, e := range events {
		hooks[i] = sim.Webhook{At: e.at, Name: e.kind, Body: func() []byte { return e.body(c) }}
	}
	return hooks
}

type taskEvent struct {
	kind   string
	at     time.Time
	status string
	reason string
}

func (e taskEvent) body(c *sim.Call) []byte {
	taskSID := sid("WT", c.ID)
	var f form
	f.add("WorkspaceSid", workspaceSID)
	f.add("WorkspaceName", "Reception")
	f.add("EventType", e.kind)
	f.add("EventDescription", "Task "+taskSID+": "+e.kind)
	f.add("Sid", sid("EV", c.ID, e.kind))
	f.add("Timestamp", strconv.FormatInt(e.at.Unix(), 10))
	f.add("TimestampMs", strconv.FormatInt(e.at.UnixMilli(), 10))
	f.add("TaskSid", taskSID)
	f.add("TaskAge", seconds(e.at.Sub(c.WaitStart())))
	f.add("TaskAssignmentStatus", e.status)
	f.add("TaskChannelUniqueName", "voice")
	f.add("TaskAttributes", attributes(c))
	if e.kind != "task.created" { // The workflow has yet to choose a queue.
		f.add("TaskQueueSid", sid("WQ", c.Queue))
		f.add("TaskQueueName", c.Queue)
	}
	if e.reason != "" {
		f.add("TaskCanceledReason", e.reason)
	}
	if strings.HasPrefix(e.kind, "reservation.") {
		f.add("ResourceType", "reservation")
		f.add("ResourceSid", sid("WR", c.ID))
		f.add("ReservationSid", sid("WR", c.ID))
		f.add("WorkerSid", sid("WK", c.Agent))
		f.add("WorkerName", c.Agent)
	} else {
		f.add("ResourceType", "task")
		f.add("ResourceSid", taskSID)
	}
	f.add("AccountSid", accountSID)
	return f
}

func attributes(c *sim.Call) string {
	text, _ := json.Marshal(map[string]string{ // Strings always encode.
		"call_sid":    c.ID,
		"account_sid": accountSID,
		"direction":   "inbound",
		"from":        callerID(c),
		"caller":      callerID(c),
		"to":          c.Line,
		"called":      c.Line,
	})
	return string(text)
}
