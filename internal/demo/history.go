package demo

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/store"
	"callvault/internal/vault"
)

// callsPerWrite keeps each statement short, so that today is on the board while
// older days are still being stored.
const callsPerWrite = 100

// storeHistory puts finished calls in the vault, newest first. They go in as
// imports: that lane never delays a live call and never counts as a backlog.
func storeHistory(ctx context.Context, q *store.Queries, sourceID int32, account twiliosim.Account, calls []sim.Call) error {
	slices.SortFunc(calls, func(a, b sim.Call) int { return b.Start.Compare(a.Start) })
	for batch := range slices.Chunk(calls, callsPerWrite) {
		var events []vault.Event
		for _, w := range sim.Timeline(account, batch) {
			req, err := account.Request(ctx, w)
			if err != nil {
				return fmt.Errorf("write the demo's history: %w", err)
			}
			header := http.Header{"Content-Type": req.Header["Content-Type"], "X-Twilio-Signature": req.Header["X-Twilio-Signature"]}
			events = append(events, vault.Event{
				Delivery: vault.Delivery{Method: req.Method, URL: account.URL, Header: header, Body: w.Body()},
				SourceID: sourceID, Origin: vault.Import, ReceivedAt: w.At,
			})
		}
		if _, err := vault.Hold(ctx, q, events); err != nil {
			return fmt.Errorf("write the demo's history: %w", err)
		}
	}
	return nil
}
