package twilio

import (
	"net/url"
	"time"

	"callvault/internal/call"
)

// FormFacts reads a voice callback for providers that copy Twilio's format. It
// also reports whether the request came from a slot that steers a live call.
func FormFacts(fields url.Values, receivedAt time.Time) (facts []call.Fact, steers bool, err error) {
	cb := callback{fields: fields, sentAt: receivedAt, guessed: true}
	facts, err = cb.facts()
	return facts, cb.steers(), err
}
