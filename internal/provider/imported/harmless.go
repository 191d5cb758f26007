package imported

import (
	"encoding/json"

	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

// Unnamed begins the id that we make for a row without one.
const Unnamed = "row-"

var harmlessEvent = harmless.Keep(
	"provider", "provider_call_id", "site", "queue", "direction", "from", "to", "extension", "rang", "outcome", "inferred", "agent",
	"started_at", "answered_at", "ended_at", "wait_s", "talk_s", "total_s", "settled", "recovered", "blocked", "stranded", "machine",
).With("stages", harmless.Each(harmless.Keep("outcome", "start", "end", "queue", "agent", "rough").Object))

// Harmless implements provider.Redactor.
func (Parser) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	return provider.WithBody(e.Delivery, harmlessEvent.Body(e.Body))
}

// Renamed returns a row's body with another id, for one whose own tells of an erased caller.
func Renamed(body []byte, providerCallID string) []byte {
	var r Row
	if json.Unmarshal(body, &r) != nil {
		return nil
	}
	r.Provider, r.ProviderCallID = Name, providerCallID
	renamed, _ := json.Marshal(r) // It was just decoded.
	return renamed
}
