package twilio

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

// HarmlessFields are those of a callback, also for providers that copy Twilio's format.
var HarmlessFields = harmless.Keep(
	"AccountSid", "ApiVersion", "CallSid", "ParentCallSid", "CallStatus", "CallbackSource", "SequenceNumber", "Timestamp", "Direction",
	"From", "To", "Caller", "Called", "ForwardedFrom", "CallDuration", "Duration", "AnsweredBy", "SipResponseCode",
	"DialCallSid", "DialCallStatus", "DialBridged", "DialCallDuration",
	"QueueSid", "QueueResult", "QueueTime", "QueuePosition", "DequeingCallSid",
	"DequeueResult", "DequeuedCallSid", "DequeuedCallQueueTime", "DequeuedCallDuration",
	"RecordingStatus", "RecordingSource", "RecordingDuration", "ConferenceSid", "StatusCallbackEvent",
	"Hold", "Muted", "Coaching", "StartConferenceOnEnter", "ParticipantCallStatus", "ReasonParticipantLeft",
	"EventType", "Sid", "TimestampMs", "WorkspaceSid", "TaskSid", "TaskAge", "TaskQueueSid", "TaskQueueName", "ReservationSid", "WorkerSid", "WorkerName",
	"WorkerActivitySid", "WorkerActivityName", "WorkerVersion", "TaskChannelUniqueName",
).
	With("TaskAttributes", harmless.Embedded(harmless.Keep("call_sid", "from", "to", "direction").Object)).
	With("TaskCanceledReason", harmless.Text(cancelGist)).
	// Each is a link to content, less a prefix that anyone knows. A parser asks only whether it is there.
	With("TranscriptionSid", present).With("FaxSid", present).With("MessageSid", present)

var present = harmless.Text(func(text string) string {
	if text == "" {
		return ""
	}
	return "erased"
})

// cancelGist stands in for the practice's own words.
func cancelGist(reason string) string {
	return map[call.Cause]string{call.HungUp: "hangup", call.RangOut: "erased"}[cancelCause(reason)]
}

// twimlGist keeps of an app's answer only whether it rejected the call, dialled a queue or was a menu, which is judged by the last answer and ruled out by any.
func twimlGist(answer string) string {
	const menu = "<Response><Gather/></Response>"
	switch {
	case rejects(answer):
		return "<Response><Reject/></Response>"
	case onlyDequeues([]string{answer}):
		return "<Response><Dial><Queue/></Dial></Response>"
	case onlyMenu([]string{answer}):
		return menu
	case onlyMenu([]string{answer, menu}):
		return "<Response/>"
	}
	return ""
}

var (
	harmlessRequest = harmless.Keep().With("parameters", HarmlessFields.Object)

	harmlessCloudEvent = harmless.Keep("specversion", "type", "id", "time").
				With("data", harmless.Keep("timestamp").With("request", harmlessRequest.Object).With("payload", HarmlessFields.Object).Object)

	harmlessCallEvent = harmless.Keep().With("request", harmlessRequest.Object).
				With("response", harmless.Keep("date_created").With("response_body", harmless.Text(twimlGist)).Object)

	harmlessRecords = map[string]harmless.Fields{
		legRecord: harmless.Keep("sid", "parent_call_sid", "date_created", "start_time", "end_time", "duration", "status", "direction", "from", "to", "forwarded_from", "answered_by"),
		// The sid names the item in its facts.
		recordingRecord:  harmless.Keep("sid", "call_sid", "source", "status", "duration"),
		stayRecord:       harmless.Keep("friendly_name", "left").With("member", harmless.Keep("call_sid", "queue_sid", "date_enqueued").Object),
		assignmentRecord: harmless.Keep("sid", "call_sid"),
		eventsRecord:     harmless.Keep("call_sid").With("queue_names", queueNames).With("events", harmless.Each(harmlessCallEvent.Object)),
	}
)

// queueNames keeps the names of the practice's queues, which are listed by their SIDs.
func queueNames(value []byte) []byte {
	var names map[string]json.RawMessage
	_ = json.Unmarshal(value, &names) // Anything but an object is emptied.
	sids := slices.DeleteFunc(slices.Collect(maps.Keys(names)), func(sid string) bool { return !strings.HasPrefix(sid, "QU") })
	return harmless.Keep(sids...).Object(value)
}

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, theirs func(item []byte) bool) vault.Delivery {
	if kind := provider.RecordKind(e); kind != "" {
		return provider.WithBody(e.Delivery, harmlessRecords[kind].Body(e.Body))
	}
	d := provider.WithBody(e.Delivery, nil)
	switch {
	case hashedBody(e.Delivery) != "":
		// A guess at the number could be tested against the body's hash.
		d.URL, d.Body = d.URL+"?bodySHA256=erased", harmlessBatch(theirs).Body(e.Body)
	case e.Method == http.MethodGet:
		_, query, _ := strings.Cut(e.URL, "?")
		d.URL += "?" + HarmlessFields.Form(query)
	default:
		d.Body = []byte(HarmlessFields.Form(string(e.Body)))
	}
	return d
}

func harmlessBatch(theirs func(item []byte) bool) harmless.Rule {
	items := harmless.Each(func(item []byte) []byte {
		if theirs(item) {
			return harmlessCloudEvent.Object(item)
		}
		return item
	})
	return func(batch []byte) []byte {
		if batch[0] == '[' {
			return items(batch)
		}
		return harmlessCloudEvent.Object(batch)
	}
}

var conferenceSID = regexp.MustCompile(`CF[0-9a-f]{32}`)

// Links implements provider.Linker. The recording of a conference names only the conference.
func (Provider) Links(item []byte) []string { return conferenceSID.FindAllString(string(item), -1) }
