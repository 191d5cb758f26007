package demo

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// voicemail is a caller who has just left a message, so that every site's call-back list opens with one to play.
func (f *feed) voicemail(start time.Time) sim.Call {
	const message, ago = 30 * time.Second, time.Minute
	c := f.briefCall(start.Add(-ago-message), 2*time.Minute)
	c.Outcome, c.After = call.Voicemail, message
	return c
}
