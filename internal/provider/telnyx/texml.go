package telnyx

import (
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/vault"
)

// texmlKey names a TeXML status callback, which has no id. Anything else is keyed by its content.
func texmlKey(body []byte) string {
	fields, err := url.ParseQuery(string(body))
	if err != nil || fields.Get("CallSid") == "" || fields.Get("CallbackSource") == "" || fields.Get("CallStatus") == "" {
		return ""
	}
	return strings.Join([]string{
		"texml", fields.Get("CallSid"), fields.Get("CallbackSource"), fields.Get("CallStatus"), fields.Get("SequenceNumber"),
	}, ":")
}

// parseTeXML reads a callback in Twilio's format, which TeXML copies.
func parseTeXML(e vault.Event) (provider.Parsed, error) {
	fields, err := url.ParseQuery(string(e.Body))
	if err != nil {
		return provider.Parsed{}, errors.New("it is neither JSON nor a TeXML form")
	}
	if fields.Get("CallbackSource") == "call-cost-events" {
		return provider.Parsed{}, nil
	}
	stamp := fields.Get("Timestamp")
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", time.DateTime} {
		if at, err := time.Parse(layout, stamp); err == nil {
			fields.Set("Timestamp", at.Format(time.RFC3339Nano))
		}
	}

	facts, steers, err := twilio.FormFacts(fields, e.ReceivedAt)
	for i, f := range facts {
		// TeXML says in-progress when the application picks up to play its greeting.
		facts[i].Inferred = f.Inferred || f.Role == call.Caller && f.Kind == call.PickedUp
	}
	parsed := provider.Parsed{Facts: facts}
	if steers {
		parsed.Notices = []provider.Notice{provider.Steering}
	}
	// Only the last callback names the session, so the call is kept under its CallSid.
	// Telnyx's record lists it under the session, which must not become a second call.
	if session := fields.Get("CallSessionId"); session != "" && len(facts) > 0 && session != facts[0].Call {
		parsed.Facts = append(parsed.Facts, call.Fact{Call: session, Kind: call.NotACall})
	}
	return parsed, err
}

// texmlAlias notes a leg's control id, which is the CallSid if its call is TeXML's.
func texmlAlias(kind string, control loose) provider.Alias {
	return provider.Alias{Call: string(control), Kind: texmlPrefix + kind}
}

// texmlRecordFacts files a record under its CallSid, where its callbacks are.
// The rest of its session is then no call of its own.
func texmlRecordFacts(kind string, body []byte) ([]call.Fact, error) {
	var leg struct {
		Control loose `json:"call_control_id"`
	}
	facts, err := recordFacts(kind, body)
	if err != nil || len(facts) == 0 || json.Unmarshal(body, &leg) != nil {
		return facts, err
	}
	session := facts[0].Call
	for i := range facts {
		facts[i].Call, facts[i].Leg = string(leg.Control), string(leg.Control)
	}
	if session == string(leg.Control) {
		return facts, nil
	}
	return append(facts, call.Fact{Call: session, Kind: call.NotACall}), nil
}
