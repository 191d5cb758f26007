package demo

import (
	"context"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/sim"
)

// voicemail is a caller who has just left a message, so that every site's call-back list opens with one to play.
func (f *feed) voicemail(start time.Time) sim.Call {
	const message, ago = 30 * time.Second, time.Minute
	c := f.briefCall(start.Add(-ago-message), 2*time.Minute)
	c.Outcome, c.After = call.Voicemail, message
	return c
}

// storeWithVoicemails stores calls that are older than the carriers' records, and gives the carriers those that left a message.
// It does so only once we hold them, since a record that lists none of our calls is taken for another account's.
func storeWithVoicemails(ctx context.Context, q postgres.Querier, past []pastCall) error {
	for part := range slices.Chunk(past, 10*callsPerWrite) {
		if err := storeHistory(ctx, q, part); err != nil {
			return err
		}
		for _, c := range part {
			if c.Outcome == call.Voicemail && c.account.hasRecord() {
				c.account.Carrier.Place(c.Call)
			}
		}
	}
	return nil
}
