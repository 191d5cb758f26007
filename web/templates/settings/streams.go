package settings

import (
	"fmt"
	"strings"
)

// streamTypes are the types of Twilio's Event Streams that say something of a call, less their "com.twilio." prefix.
var streamTypes = []string{
	"voice.status-callback.call.initiated", "voice.status-callback.call.ringing", "voice.status-callback.call.answered", "voice.status-callback.call.completed",
	"voice.status-callback.recording.processed", "voice.status-callback.amd.detected", "voice.status-callback.conference.participant.updated",
	"voice.twiml.dial.finished", "voice.twiml.enqueue.finished", "voice.twiml.record.finished",
	"taskrouter.task.created", "taskrouter.task.canceled", "taskrouter.task.wrapup", "taskrouter.task.completed",
	"taskrouter.task-queue.entered", "taskrouter.task-queue.moved", "taskrouter.workflow.timeout",
	"taskrouter.reservation.created", "taskrouter.reservation.accepted", "taskrouter.reservation.rejected", "taskrouter.reservation.timeout",
	"taskrouter.reservation.canceled", "taskrouter.reservation.rescinded", "taskrouter.reservation.wrapup", "taskrouter.reservation.completed",
}

func sinkCommand(hookURL string) string {
	return fmt.Sprintf(`twilio api:events:v1:sinks:create --description Callvault --sink-type webhook --sink-configuration '{"destination":%q,"method":"POST"}'`, hookURL)
}

func subscriptionCommand() string {
	var command strings.Builder
	command.WriteString("twilio api:events:v1:subscriptions:create --description Callvault --sink-sid SINK_SID")
	for _, name := range streamTypes {
		fmt.Fprintf(&command, ` --types '{"type":"com.twilio.%s"}'`, name)
	}
	return command.String()
}
