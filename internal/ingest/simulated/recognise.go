// Package simulated tells the webhooks that "callvault simulate" made up from real
// ones, and takes them out of the vault. It goes by the made-up accounts that they name,
// so it knows those of every release.
package simulated

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"callvault/internal/platform/store"
)

// marks has, by provider, text that is in each simulated webhook, even after an erasure.
var marks = map[string][]byte{
	"twilio":      []byte("AC9c1027603b5e53a211339363553a097b"),   // the account
	"telnyx":      []byte(`"2900000000000000101"`),                // the connection
	"ringcentral": []byte("00000000-0000-4000-8000-000000000000"), // the subscription
}

// Mark is text that each of a provider's simulated webhooks has, for a query to look for. It is nil for a provider with no simulator.
func Mark(provider string) []byte { return marks[provider] }

// Is reports whether a provider's webhook was simulated. A pruned one cannot be told, and counts as real.
func Is(provider string, body []byte) bool {
	mark, known := marks[provider]
	return known && bytes.Contains(body, mark) && (provider != "telnyx" || hasDerivedIDs(body))
}

// hasDerivedIDs is a second proof, since a real Telnyx connection could have the simulated one's number.
// The simulator derives a leg's id from the session's, and an event's from the leg's.
func hasDerivedIDs(body []byte) bool {
	const mostLegs = 16
	var webhook struct {
		Data struct {
			ID      string `json:"id"`
			Type    string `json:"event_type"`
			Payload struct {
				Session string `json:"call_session_id"`
				Leg     string `json:"call_leg_id"`
			} `json:"payload"`
		} `json:"data"`
	}
	if json.Unmarshal(body, &webhook) != nil {
		return false
	}
	for n := range mostLegs {
		e := webhook.Data
		if leg := derivedID(e.Payload.Session, "leg", strconv.Itoa(n)); leg == e.Payload.Leg || derivedID(leg, e.Type, "") == e.ID {
			return true
		}
	}
	return false
}

func derivedID(of ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(of, "\n")))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// HasRealCalls reports whether a source has told of any call that was not simulated.
func HasRealCalls(ctx context.Context, q *store.Queries, sourceID int32, provider string) (bool, error) {
	ask := store.SourceCallEventsParams{SourceID: sourceID, MaxRows: 1000}
	for {
		events, err := q.SourceCallEvents(ctx, ask)
		if err != nil {
			return false, fmt.Errorf("look for the source's real calls: %w", err)
		}
		if len(events) == 0 {
			return false, nil
		}
		for _, e := range events {
			if !Is(provider, e.Body) {
				return true, nil
			}
			ask.AfterKey = e.EventKey
		}
	}
}
