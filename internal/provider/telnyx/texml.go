package telnyx

import (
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
	stamp := fields.Get("Timestamp")
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", time.DateTime} {
		if at, err := time.Parse(layout, stamp); err == nil {
			fields.Set("Timestamp", at.Format(time.RFC3339Nano))
		}
	}

	facts, steers, err := twilio.FormFacts(fields, e.ReceivedAt)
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
