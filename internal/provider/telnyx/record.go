package telnyx

import (
	"encoding/json"
	"fmt"
	"strings"

	"callvault/internal/call"
)

// The kinds of record. Those of detail records are Telnyx's names for their types.
const (
	kindEvent    = "webhook_delivery"
	kindLogged   = "call_event"
	kindActive   = "active_call"
	kindTrunking = "sip-trunking"
	kindControl  = "call-control"
	// texmlPrefix goes before the kind of a record whose call is kept under its CallSid.
	texmlPrefix = "texml:"
)

// recordFacts reads a record. A copy of a webhook gives exactly that webhook's
// facts, so a call does not depend on which of the two came first.
func recordFacts(kind string, body []byte) ([]call.Fact, error) {
	if kind, ok := strings.CutPrefix(kind, texmlPrefix); ok {
		return texmlRecordFacts(kind, body)
	}
	switch kind {
	case kindEvent:
		return eventFacts(body)
	case kindLogged:
		return loggedFacts(body)
	case kindActive:
		return activeFacts(body)
	case kindTrunking, kindControl:
		return detailFacts(kind, body)
	}
	return nil, fmt.Errorf("this release does not know Telnyx records of kind %q", kind)
}

// loose is the text of a value that Telnyx writes as a string, a number or a boolean.
type loose string

func (l *loose) UnmarshalJSON(value []byte) error {
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = strings.TrimSpace(string(value))
	}
	*l = loose(text)
	return nil
}
