package twilio

import (
	"fmt"
	"strings"

	"callvault/internal/provider"
)

// streamGuide sets up Event Streams, which takes no place that is in use.
var streamGuide = provider.Section{
	ID: "event-streams", Title: "If a place is taken: Event Streams",
	Advice: "It sends Callvault a copy of what Twilio already sends your own programs, and changes nothing of theirs. Run these with the Twilio CLI. If you are bound by HIPAA, first ask Twilio whether your agreement covers Event Streams.",
	Steps: []provider.Step{
		{
			ID: "sink-command", Label: "1. Create a sink", Text: sinkCommand,
			Advice: "The address has no # part here, because Event Streams does not take one and retries by itself. The command prints a SID that begins DG.",
		},
		{
			ID: "subscription-command", Label: "2. Subscribe it", Text: subscriptionCommand,
			Advice: "Put that SID in place of SINK_SID. A call’s events are copied only if they are sent somewhere, so still fill any place above that is empty.",
		},
	},
}

// streamTypes are the types of Twilio's Event Streams that say something of a call or a worker, less their "com.twilio." prefix.
var streamTypes = []string{
	"voice.status-callback.call.initiated", "voice.status-callback.call.ringing", "voice.status-callback.call.answered", "voice.status-callback.call.completed",
	"voice.status-callback.recording.processed", "voice.status-callback.amd.detected", "voice.status-callback.conference.participant.updated",
	"voice.twiml.dial.finished", "voice.twiml.enqueue.finished", "voice.twiml.record.finished",
	"taskrouter.task.created", "taskrouter.task.canceled", "taskrouter.task.wrapup", "taskrouter.task.completed",
	"taskrouter.task-queue.entered", "taskrouter.task-queue.moved", "taskrouter.workflow.timeout",
	"taskrouter.reservation.created", "taskrouter.reservation.accepted", "taskrouter.reservation.rejected", "taskrouter.reservation.timeout",
	"taskrouter.reservation.canceled", "taskrouter.reservation.rescinded", "taskrouter.reservation.wrapup", "taskrouter.reservation.completed",
	"taskrouter.worker.activity.update", "taskrouter.worker.deleted",
}

func sinkCommand(hookURL string) string {
	return fmt.Sprintf(`twilio api:events:v1:sinks:create --description Callvault --sink-type webhook --sink-configuration '{"destination":%q,"method":"POST"}'`, hookURL)
}

func subscriptionCommand(string) string {
	var command strings.Builder
	command.WriteString("twilio api:events:v1:subscriptions:create --description Callvault --sink-sid SINK_SID")
	for _, name := range streamTypes {
		fmt.Fprintf(&command, ` --types '{"type":"com.twilio.%s"}'`, name)
	}
	return command.String()
}
