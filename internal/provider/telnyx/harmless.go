package telnyx

import (
	"encoding/base64"
	"strings"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/provider/twilio"
	"callvault/internal/vault"
)

var (
	harmlessPayload = harmless.Keep(
		"call_session_id", "call_leg_id", "call_control_id", "connection_id", "direction", "state", "from", "to", "start_time", "end_time",
		"hangup_cause", "hangup_source", "sip_hangup_cause", "queue", "wait_time_secs", "recording_started_at", "conference_id", "occurred_at",
	).
		With("client_state", harmless.Text(stateGist)).
		// Other events, such as an assistant's, use these two names for what the caller said.
		With("reason", oneOf("hangup", "timeout", "leave", "bridged")).
		With("result", oneOf("machine", "fax_detected", "human"))

	harmlessEvent = harmless.Keep("record_type", "id", "event_type", "occurred_at").With("payload", harmlessPayload.Object)

	// The event_type at the top is what shows the v1 format.
	harmlessWebhook = harmless.Keep("event_type").With("data", harmlessEvent.Object).With("meta", harmless.Keep("attempt").Object)

	harmlessTeXML = twilio.HarmlessFields.And("CallSessionId")

	harmlessDetail = harmless.Keep(
		"record_type", "id", "telnyx_session_id", "call_control_id", "telnyx_leg_id", "connection_id", "direction",
		"cli", "cld", "caller_number", "dest_number", "started_at", "answered_at", "finished_at", "connected", "hangup_cause",
	)

	harmlessRecords = map[string]harmless.Fields{
		kindEvent: harmlessEvent,
		kindLogged: harmless.Keep("type", "name", "event_timestamp", "occurred_at").
			With("payload", harmlessEvent.Object).With("metadata", harmless.Keep().With("event", harmlessEvent.Object).Object),
		kindActive:   harmless.Keep("call_session_id", "call_control_id", "begun_by"),
		kindTrunking: harmlessDetail,
		kindControl:  harmlessDetail,
	}
)

func oneOf(words ...string) harmless.Rule {
	known := map[string]string{}
	for _, word := range words {
		known[word] = word
	}
	return harmless.Text(func(text string) string { return known[text] })
}

// stateGist keeps of the app's own state only whether it marks a voicemail.
func stateGist(state string) string {
	var e event
	if e.Payload.ClientState = state; recorded(e, call.Fact{}) == nil {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte("voicemail"))
}

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	switch kind := provider.RecordKind(e); {
	case kind != "":
		return provider.WithBody(e.Delivery, harmlessRecords[strings.TrimPrefix(kind, texmlPrefix)].Body(e.Body))
	case isJSON(e.Body):
		return provider.WithBody(e.Delivery, harmlessWebhook.Body(e.Body))
	}
	return provider.WithBody(e.Delivery, []byte(harmlessTeXML.Form(string(e.Body))))
}
